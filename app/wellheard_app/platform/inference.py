"""The library's models, loaded as the settings ask. Only calling these imports torch."""

import sys
from typing import TYPE_CHECKING

from wellheard.errors import WellheardError
from wellheard_app.platform.settings import Settings

if TYPE_CHECKING:
    from wellheard.networks.recogniser import Recogniser
    from wellheard.pipeline.assessor import Assessor


def load_assessor(settings: Settings) -> Assessor:
    from wellheard.pipeline.assessor import Assessor

    _check_gpu(settings.device)
    return Assessor(
        device=settings.device,
        encoder_model=settings.encoder_model,
        whisper_model=settings.whisper_model,
        listener_model=settings.listener_model,
        topic_model=settings.topic_model,
    )


def load_recogniser(settings: Settings, model: str, *, exact: bool) -> Recogniser:
    from wellheard.networks.recogniser import Recogniser
    from wellheard.networks.runtime import choose_device

    _check_gpu(settings.device)
    return Recogniser(model, choose_device(settings.device), "float32" if exact else None)


def _check_gpu(device: str | None) -> None:
    # By now a model that could run on a GPU has imported torch.
    if device == "cpu" or (device is None and "torch" not in sys.modules):
        return
    import torch

    if device is None and not torch.cuda.is_available():
        return
    if device and (torch.device(device).index or 0) >= torch.cuda.device_count():
        message = f"WELLHEARD_DEVICE is {device}, but torch {torch.__version__} finds no such GPU."
        raise WellheardError("bad_setting", message)
    try:
        (torch.ones(1, device=device or "cuda") + 1).item()
    except RuntimeError as error:
        raise WellheardError(
            "gpu_unusable",
            f"The GPU or its driver may be too old for torch {torch.__version__}, which says: "
            f"{str(error).splitlines()[0].rstrip('.')}. Update the driver, install a torch that "
            "was built for this GPU, or set WELLHEARD_DEVICE=cpu.",
        ) from error
