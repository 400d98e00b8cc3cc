"""For each sound, an everyday word that has it and how to make it."""

from typing import NamedTuple


class Tip(NamedTuple):
    example: str
    how: str


SCHWA = Tip("about", "Relax your mouth and keep it very short and quiet.")
# Listeners tell "eyes" from "ice" by the length of the vowel more than by the voice.
VOICED_ENDING = "At the end of a word, make the vowel longer, and keep this sound short and soft."
TIPS = {
    "AA": Tip("father", "Drop your jaw and keep your tongue low and back."),
    "AE": Tip("cat", "Open your mouth wide, with your tongue low and forward."),
    "AH": Tip("cup", "Keep it short, with your mouth half open and your lips relaxed."),
    "AO": Tip("law", "Lower your jaw, round your lips a little and hold them still."),
    "AW": Tip("now", "Start with your mouth wide open, then round your lips."),
    "AY": Tip("my", 'Start with your mouth wide open, then glide towards "ee".'),
    "B": Tip("bed", "Close your lips, then open them with your voice on and no puff of air."),
    "CH": Tip("chair", 'Stop the air as for "t", then let it out as "sh".'),
    "D": Tip("day", "Tap your tongue on the ridge behind your top teeth, with your voice on."),
    "DH": Tip("this", "Touch your top teeth lightly with your tongue tip, and let it buzz."),
    "EH": Tip("bed", "Keep it short, with your mouth half open and your tongue forward."),
    "ER": Tip("bird", "Hold your tongue in the middle of your mouth, without letting it move."),
    "EY": Tip("day", 'Start with your mouth half open, then glide towards "ee".'),
    "F": Tip("fish", "Rest your top teeth on your lower lip and blow, with no voice."),
    "G": Tip("go", "Stop the air with the back of your tongue, with your voice on."),
    "HH": Tip("hat", "Breathe out gently, as if misting a mirror."),
    "IH": Tip("sit", "Keep it short, with your tongue and lips relaxed."),
    "IY": Tip("see", "Spread your lips, keep your tongue high and make it long."),
    "JH": Tip("job", 'Say "ch" with your voice on.'),
    "K": Tip("key", "Stop the air with the back of your tongue, then let it go with no voice."),
    "L": Tip("leg", "Press your tongue tip on the ridge behind your top teeth."),
    "M": Tip("man", "Close your lips fully and hum."),
    "N": Tip("no", "Hold your tongue tip on the ridge behind your top teeth and hum."),
    "NG": Tip("sing", "Raise the back of your tongue, keep its tip down and hum."),
    "OW": Tip("go", "Start with relaxed lips, and round them as you say it."),
    "OY": Tip("boy", 'Start with round lips, then glide towards "ee".'),
    "P": Tip("pen", "Close your lips, then open them with a small puff of air."),
    "R": Tip("red", "Pull your tongue back, and keep its tip from touching anything."),
    "S": Tip("see", "Keep your tongue behind your teeth and hiss, with no voice."),
    "SH": Tip("she", 'Push your lips forward, and hold your tongue further back than for "s".'),
    "T": Tip("top", "Tap your tongue on the ridge behind your top teeth, with a puff of air."),
    "TH": Tip("thin", "Put your tongue tip lightly between your teeth and blow."),
    "UH": Tip("book", "Keep it short, with your lips only loosely rounded."),
    "UW": Tip("food", "Round your lips tightly and make it long."),
    "V": Tip("van", "Rest your top teeth on your lower lip, and let it buzz."),
    "W": Tip("we", "Round your lips, away from your teeth, then open them quickly."),
    "Y": Tip("yes", 'Start from a very short "ee" and glide into the vowel.'),
    "Z": Tip("zoo", 'Say "s" with your voice on, so that it buzzes.'),
    "ZH": Tip("vision", 'Say "sh" with your voice on.'),
}
