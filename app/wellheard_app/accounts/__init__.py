"""Keys, teachers, signing in, and learners' tokens."""
