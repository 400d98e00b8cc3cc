"""Whisper's tokens, numbered so that those which an English transcript may hold come first.

The decoder then scores only those, and scoring tokens is half of its work.
"""

import json
import re
from collections.abc import Iterable

from tokenizers import Tokenizer

from wellheard.networks.pretrained import opening
from wellheard.networks.whisper.layers import Checkpoint

# Whisper would write down a strong accent in the script of the speaker's language.
LATIN_SCRIPT = re.compile(r"[ -~£€À-ſ–—…]*")


class TokenVocabulary:
    def __init__(self, checkpoint: Checkpoint) -> None:
        with opening(str(checkpoint.folder)) as folder:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            config = json.loads((folder / "generation_config.json").read_bytes())
            end, symbols = config["eos_token_id"], set(config["suppress_tokens"])
            self.languages: dict[str, int] = config.get("lang_to_id", {})
            """Whisper's id for each. Empty in a model for English alone."""
            prompt = [config["decoder_start_token_id"], config["no_timestamps_token_id"]]
            if self.languages:
                prompt[1:1] = self.languages["<|en|>"], config["task_to_id"]["transcribe"]

        spellings = self._tokenizer.decode_batch([[each] for each in range(end)])
        writable = {
            each: spelling
            for each, spelling in enumerate(spellings)
            if LATIN_SCRIPT.fullmatch(spelling) and each not in symbols
        }
        self.spellings: list[str] = list(writable.values())
        self.end = len(writable)
        """The end mark, which is the last token that may be written."""
        self.ids = list(dict.fromkeys([*writable, end, *range(checkpoint.config["vocab_size"])]))
        """Whisper's id for each of our numbers."""
        self._numbers = {each: number for number, each in enumerate(self.ids)}
        self.prompt = [self._numbers[each] for each in prompt]

    def tokens(self, text: str) -> list[int]:
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        return [self._numbers[each] for each in ids]

    def text(self, tokens: Iterable[int]) -> str:
        return "".join(self.spellings[token] for token in tokens if token < self.end)
