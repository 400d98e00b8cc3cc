"""Whisper, loaded once: one pass of its encoder serves the phone heads and the decoder alike."""

import torch

from wellheard.networks.precision import accelerate, accelerate_exactly
from wellheard.networks.whisper.decoder import Decoder
from wellheard.networks.whisper.encoder import Encoder
from wellheard.networks.whisper.layers import Checkpoint, Padding
from wellheard.networks.whisper.vocabulary import TokenVocabulary


class Whisper:
    def __init__(
        self, checkpoint: Checkpoint, device: torch.device, padding: Padding | None = None
    ) -> None:
        self.device = device
        self.vocabulary = TokenVocabulary(checkpoint)
        encoder = Encoder(checkpoint, padding)
        decoder = Decoder(checkpoint, self.vocabulary, encoder.output_padding())
        for convolution in encoder.conv1, encoder.conv2:
            accelerate_exactly(convolution, device)
        self.decoder = accelerate(decoder, device)
        self.encoder = accelerate(encoder, device)
