"""A package, so that its server and browser stop when its own tests end."""
