"""Recordings: taking them in, waiting for their reports, listing them and playing them back."""
