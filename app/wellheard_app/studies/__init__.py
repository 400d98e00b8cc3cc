"""Studies of which sounds the stored recordings confuse, and people's annotations of them."""
