"""What all routes share: the gate, limits, problem documents, ETags and dependencies."""
