"""What `wellheard train` produces, as shipped."""

from pathlib import Path

SHIPPED_WEIGHTS = Path(__file__).parent
REGRESSION_FILE = "regression.json"
PAPER_REGRESSION_FILE = "six-measures.json"

# The phone head and the scorers were trained on this model's encoder, and work with no other.
DEFAULT_WHISPER = "openai/whisper-base"
DEFAULT_LISTENER = "facebook/wav2vec2-base-960h"
# Pinned, so that a change upstream cannot move a score.
REVISIONS = {
    DEFAULT_WHISPER: "e37978b90ca9030d5170a5c07aadb050351a65bb",
    DEFAULT_LISTENER: "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
}
