"""The neural networks that take audio: Whisper, the phone heads and wav2vec 2.0."""
