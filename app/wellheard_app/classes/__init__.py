"""Classes, learners and rosters."""
