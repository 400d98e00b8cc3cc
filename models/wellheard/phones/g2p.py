"""Pronounces a word that no dictionary lists, from the longest listed words inside it."""

from wellheard.phones import dictionary
from wellheard.phones.inventory import Pronunciation

LETTERS = "AE1 B K D EH1 F G HH IH0 JH K L M N OW0 P K R S T AH0 V W K IY0 Z".split()


def guess(word: str) -> Pronunciation:
    word = word.replace("'", "")
    if not word:
        return ()
    for end in range(len(word), 2, -1):
        if found := dictionary.look_up(word[:end]):
            return found[0] + guess(word[end:])
    return (LETTERS[ord(word[0]) - ord("a")], *guess(word[1:]))
