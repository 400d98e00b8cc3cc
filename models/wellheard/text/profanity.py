"""Masks swear words and slurs. A recogniser can hear one where a child said "sheet" or "beach"."""

import re

# Whole words only, so that "Scunthorpe" and "class" are left alone.
PROFANITY = re.compile(
    r"""\b(?:
        \w*fuck\w* | (?:bull|horse|dip)?shit(?:s|e|ty|tier|tiest|ting|ted|head|heads|hole)?
      | bitch\w* | cunts? | twats? | wank\w* | piss(?:ed|es|ing|er)? | bollocks | bugger\w*
      | (?:dumb|jack)?(?:ass|arse)(?:holes?)? | asses | bastards? | pricks? | cocks? | cocksuck\w*
      | dick(?:s|heads?)? | puss(?:y|ies) | tits | titt(?:y|ies) | slut(?:s|ty)? | whores?
      | (?:god)?damn(?:ed|it)? | crap(?:py)? | douche\w* | blowjobs? | cum | jizz | porn\w*
      | nigg(?:a|er)s? | fag(?:got)?s? | dykes? | retard(?:s|ed)? | chinks? | gooks? | kikes?
      | pakis? | spics? | coons? | wetbacks? | trann(?:y|ies)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def profanity_in(text: str) -> set[str]:
    return {word.lower() for word in PROFANITY.findall(text)}


def mask_profanity(text: str, allowed: set[str] | frozenset[str] = frozenset()) -> str:
    """Each such word becomes as many stars as it has letters, unless it is among `allowed`."""
    return PROFANITY.sub(
        lambda found: found[0] if found[0].lower() in allowed else "*" * len(found[0]), text
    )
