"""A model bundle: a folder of Wellheard's own weights, with a manifest that names every part.

The manifest's digest is the extractor's version. Measures are comparable only within one version.
"""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from wellheard.errors import ModelError
from wellheard.report import FrozenModel

SHIPPED_WEIGHTS = Path(__file__).parent / "weights"
MANIFEST_FILE = "manifest.json"
NETWORKS_FILE = "assessor.safetensors"
PADDING_FILE = "padding.safetensors"
G2P_FILE = "g2p.safetensors"
MINIMAL_PAIRS_FILE = "minimal_pairs.json"
WORDS_FILE = "everyday_words.txt"
LEXICON_FILES = (G2P_FILE, MINIMAL_PAIRS_FILE, WORDS_FILE)
# The regressions are fitted to the measures and do not move them, so the digest leaves them out.
REGRESSION_FILE = "regression.json"
PAPER_REGRESSION_FILE = "six-measures.json"

# Raise this with any change to the code that moves a measure's value, and train again.
MEASURES_VERSION = 2

DEFAULT_WHISPER = "openai/whisper-base"
DEFAULT_LISTENER = "facebook/wav2vec2-base-960h"
# Pinned, so that a change upstream cannot move a score.
REVISIONS = {
    DEFAULT_WHISPER: "e37978b90ca9030d5170a5c07aadb050351a65bb",
    DEFAULT_LISTENER: "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
}


class PretrainedModel(FrozenModel):
    name: str
    """A name on Hugging Face, or a folder."""
    revision: str | None
    fingerprint: str
    """Of its weights, so that a copy under another name counts as the same model."""


class Manifest(FrozenModel):
    measures_version: int
    encoder: PretrainedModel
    transcriber: PretrainedModel
    files: dict[str, str]
    """The SHA-256 of each file of Wellheard's own weights."""


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def load(cls, folder: Path = SHIPPED_WEIGHTS) -> Bundle:
        try:
            manifest = Manifest.model_validate_json((folder / MANIFEST_FILE).read_bytes())
            changed = _checksums(folder).items() - manifest.files.items()
        except (OSError, ValidationError) as error:
            message = f"{folder} is not a whole model bundle. Make one with `wellheard train`."
            raise ModelError("model_unavailable", message) from error
        if changed:
            message = f"{folder / min(changed)[0]} is not the file that {MANIFEST_FILE} names."
            raise ModelError("model_unsuitable", message)
        if manifest.measures_version != MEASURES_VERSION:
            message = f"{folder} was trained by another release of Wellheard. Train it again."
            raise ModelError("model_unsuitable", message)
        return cls(folder, manifest)

    @classmethod
    def create(cls, folder: Path, whisper: PretrainedModel) -> Bundle:
        """Write the manifest for a folder of weights that were trained on this Whisper."""
        manifest = Manifest(
            measures_version=MEASURES_VERSION,
            encoder=whisper,
            transcriber=whisper,
            files=_checksums(folder),
        )
        (folder / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2) + "\n")
        return cls(folder, manifest)

    def with_transcriber(self, model: PretrainedModel) -> Bundle:
        return replace(self, manifest=self.manifest.model_copy(update={"transcriber": model}))

    @cached_property
    def extractor(self) -> str:
        manifest = self.manifest
        pretrained = manifest.encoder.fingerprint, manifest.transcriber.fingerprint
        return digest(*pretrained, *sorted(manifest.files.values()))


def digest(*checksums: str) -> str:
    """A short name for this version of the code together with these weights."""
    return f"{MEASURES_VERSION}-{hashlib.sha256(' '.join(checksums).encode()).hexdigest()[:8]}"


def _checksums(folder: Path) -> dict[str, str]:
    return {
        name: hashlib.sha256((folder / name).read_bytes()).hexdigest()
        for name in (NETWORKS_FILE, PADDING_FILE, *LEXICON_FILES)
    }
