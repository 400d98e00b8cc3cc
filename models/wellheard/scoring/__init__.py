"""From measures and aligned phones to scores and advice."""
