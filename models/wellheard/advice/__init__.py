"""What a learner should work on next."""
