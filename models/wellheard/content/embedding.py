"""Compares the meanings of two texts with a small sentence encoder.

The model is a BERT whose tokens are averaged, so sentence-transformers would add nothing here.
"""

from functools import lru_cache
from itertools import batched

import torch
from tokenizers import Tokenizer
from transformers import AutoModel

from wellheard.content.topic import DEFAULT_TOPIC_MODEL
from wellheard.networks.pretrained import opening
from wellheard.networks.recogniser import quietly

REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
# It was trained on at most 128 tokens, so a long answer is read in passages.
PASSAGE_WORDS = 90
MOST_TOKENS = 256


class SentenceEncoder:
    def __init__(self, model: str = DEFAULT_TOPIC_MODEL) -> None:
        revision = REVISION if model == DEFAULT_TOPIC_MODEL else None
        with opening(model, revision) as folder, quietly():
            self._model = AutoModel.from_pretrained(folder).eval()
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._embed_prompt = lru_cache(maxsize=256)(self._embed)  # A whole class gets one prompt.

    def similarity(self, prompt: str, answer: str) -> float:
        """The cosine of their embeddings."""
        asked, said = self._embed_prompt(prompt), self._embed(answer)
        return float(torch.cosine_similarity(asked, said, dim=0))

    @torch.no_grad()
    def _embed(self, text: str) -> torch.Tensor:
        passages = (" ".join(words) for words in batched(text.split(), PASSAGE_WORDS, strict=False))
        ids = (torch.tensor([self._tokenizer.encode(passage).ids]) for passage in passages)
        return torch.cat([self._model(each).last_hidden_state[0] for each in ids]).mean(dim=0)
