"""Builds the grapheme-to-phoneme model and counts minimal pairs."""
