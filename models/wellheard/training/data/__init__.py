"""The corpora, their augmented copies, and a cache of their acoustic features."""
