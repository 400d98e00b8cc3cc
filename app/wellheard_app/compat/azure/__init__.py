"""Pronunciation assessment as Azure's Speech SDK and its REST API for short audio ask for it."""
