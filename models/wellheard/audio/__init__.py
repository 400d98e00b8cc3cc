"""Decodes a recording, finds the speech in it, and tracks its pitch and intensity."""
