"""What `wellheard train` produces, as shipped."""

from pathlib import Path

SHIPPED_WEIGHTS = Path(__file__).parent
REGRESSION_FILE = "regression.json"
