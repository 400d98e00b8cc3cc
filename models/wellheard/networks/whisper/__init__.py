"""Whisper, written out so that a window costs only what its length does."""
