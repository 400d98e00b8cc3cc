"""Corpus readers, and the recipes that build and evaluate the shipped weights."""
