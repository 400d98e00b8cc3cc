"""The library's models, loaded as the settings ask. Only calling these imports torch."""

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
    )


def load_recogniser(settings: Settings, model: str, *, exact: bool) -> Recogniser:
    from wellheard.networks.recogniser import Recogniser
    from wellheard.networks.runtime import choose_device

    _check_gpu(settings.device)
    return Recogniser(model, choose_device(settings.device), "float32" if exact else None)


def _check_gpu(device: str | None) -> None:
    if device is None or device == "cpu":
        return
    import torch

    if (torch.device(device).index or 0) >= torch.cuda.device_count():
        message = f"WELLHEARD_DEVICE is {device}, but torch {torch.__version__} finds no such GPU."
        raise WellheardError("bad_setting", message)
