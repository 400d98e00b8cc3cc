"""The named measures that a regression turns into a score."""
