"""Who is calling, and what they may see and change. Nothing else decides that."""
