"""How learners and classes are doing: scores over time, weak sounds and exports."""
