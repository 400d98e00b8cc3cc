"""Teaches the score to agree with a school's own raters: ratings, retraining and stored models."""
