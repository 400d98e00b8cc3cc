"""The queue of recordings and background jobs. A row is the truth, and a message only a wake-up."""
