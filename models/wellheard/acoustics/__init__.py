"""What the neural models hear: encoder frames, phone posteriors and a transcript."""
