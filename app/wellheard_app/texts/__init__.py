"""How a text will be read, with no audio."""
