"""What `wellheard train` produces, as shipped."""

from pathlib import Path

SHIPPED_WEIGHTS = Path(__file__).parent
REGRESSION_FILE = "regression.json"
PAPER_REGRESSION_FILE = "six-measures.json"

# The phone head and the scorers were trained on this model's encoder, and work with no other.
DEFAULT_WHISPER = "openai/whisper-base"
DEFAULT_LISTENER = "facebook/wav2vec2-base-960h"
