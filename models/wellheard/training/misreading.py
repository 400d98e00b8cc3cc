"""Made-up errors. Changing a phone of the text turns a correct reading into a known mistake."""

from numpy.random import Generator

from wellheard.text.phones import PHONES, Pronunciation, are_alike, without_stress

DROPPED_SHARE = 0.3
DROPPED_AT_END_SHARE = 0.6
OFTEN_DROPPED = ("Z", "S", "D", "T", "L", "N", "K", "V", "R", "HH", "P", "M", "AH0")


def misread(said: Pronunciation, random: Generator) -> tuple[Pronunciation, int, str | None]:
    """What the text will claim, the place of the change, and what was really said there."""
    place = int(random.integers(len(said)))
    if random.random() < DROPPED_SHARE:
        place = len(said) if random.random() < DROPPED_AT_END_SHARE else place
        beside = said[max(0, place - 1) : place + 1]
        dropped = str(random.choice([phone for phone in OFTEN_DROPPED if phone not in beside]))
        return (*said[:place], dropped, *said[place:]), place, None
    phone = without_stress(said[place])
    alike = [other for other in PHONES if other != phone and are_alike(phone, other)]
    meant = str(random.choice(alike)) + said[place].removeprefix(phone)
    return (*said[:place], meant, *said[place + 1 :]), place, phone
