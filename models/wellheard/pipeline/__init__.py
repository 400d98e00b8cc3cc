"""The stages from a recording to its report, in order."""
