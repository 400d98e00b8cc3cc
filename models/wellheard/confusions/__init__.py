"""Which sound was heard for which: alignments of phones, their counts and their rates."""
