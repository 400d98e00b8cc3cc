"""Homework: a teacher sets it, a learner does it through their link, and both see the results."""
