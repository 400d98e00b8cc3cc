"""Forced alignment: when each word and phone of a text was said."""
