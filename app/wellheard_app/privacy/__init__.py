"""Erases what is kept about a learner, or hands it all over. Both reach into every feature."""
