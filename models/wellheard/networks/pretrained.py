"""Finds a pretrained model's files: in a folder, in the cache, or else on Hugging Face."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import (
    constants,
    get_cached_repo_tree,
    hf_hub_download,
    list_repo_files,
    snapshot_download,
)
from huggingface_hub.errors import (
    CachedRepoTreeNotFoundError,
    HFValidationError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
)
from huggingface_hub.utils.tqdm import disable_progress_bars

from wellheard.bundle import REVISIONS
from wellheard.errors import ModelError

# One file or its shards, and not the copies in other precisions that some models have beside them.
SAFETENSORS = re.compile(r"model(-\d+-of-\d+)?\.safetensors")
SETTINGS = (".json", ".txt")

# A site with a mirror may set these to years, but the HTTP client overflows past 2^31 ms.
MAX_TIMEOUT_S = (2**31 - 1) // 1000
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_S)
constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, MAX_TIMEOUT_S)


@contextmanager
def opening(model: str, revision: str | None = None) -> Iterator[Path]:
    """The model's folder. Any failure to fetch or read it becomes one sentence."""
    with _reading(
        _fetch(model, lambda: _snapshot(model, revision or REVISIONS.get(model)))
    ) as folder:
        yield folder


@contextmanager
def opening_files(model: str, files: list[str], revision: str | None) -> Iterator[Path]:
    """The same, for some files of a repository that holds many models."""

    def download() -> str:
        paths = [hf_hub_download(model, file, revision=revision) for file in files]
        return str(Path(paths[0]).parents[files[0].count("/")])

    with _reading(_fetch(model, download)) as folder:
        yield folder


@contextmanager
def _reading(folder: Path) -> Iterator[Path]:
    try:
        yield folder
    except ModelError:
        raise
    except Exception as error:  # Each file format has errors of its own.
        message = f"The model in {folder} cannot be read ({_cause(error)})."
        raise ModelError("model_unavailable", message) from error


def _fetch(model: str, download: Callable[[], str]) -> Path:
    if Path(model).is_dir():
        return Path(model)
    try:
        return Path(download())
    except (HFValidationError, RepositoryNotFoundError) as error:
        message = f"The model {model} is neither a folder nor a public model on Hugging Face."
        raise ModelError("model_unavailable", message) from error
    except Exception as error:  # So have the network, a proxy and the disk.
        raise ModelError(
            "model_unavailable",
            f"The model {model} could not be downloaded from Hugging Face ({_cause(error)}); "
            "check the connection and the free disk space, and try again.",
        ) from error


def _cause(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")


def _snapshot(model: str, revision: str | None) -> str:
    with suppress(CachedRepoTreeNotFoundError, LocalEntryNotFoundError):
        # A whole cached copy comes first, so that a start never waits on the network.
        cached = _wanted([file.path for file in get_cached_repo_tree(model, revision=revision)])
        return snapshot_download(
            model, revision=revision, allow_patterns=cached, local_files_only=True
        )
    wanted = _wanted(list_repo_files(model, revision=revision))
    for file in wanted:
        if not file.endswith(SETTINGS):
            # A snapshot downloads in threads, which run on after Ctrl-C.
            hf_hub_download(model, file, revision=revision)
    # The rest is small, and a snapshot draws its bars even into a log.
    with disable_progress_bars():
        return snapshot_download(model, revision=revision, allow_patterns=wanted)


def _wanted(files: list[str]) -> list[str]:
    files = [file for file in files if "/" not in file]
    weights = [file for file in files if SAFETENSORS.fullmatch(file)]
    settings = [file for file in files if file.endswith(SETTINGS)]
    return settings + (weights or [file for file in files if file.endswith(".bin")])
