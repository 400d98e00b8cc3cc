"""The model voice: a worker says a text once, and the API serves it from a cache after that."""
