"""Puts the features together as one HTTP service, and runs it."""
