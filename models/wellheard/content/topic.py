"""Whether an answer is on its prompt's topic, or only repeats the prompt or itself."""

from collections.abc import Callable, Iterable

from wellheard.content.repetition import copied_places, percent_of, repeated_places, tokens
from wellheard.errors import TextError
from wellheard.report import Advice, Topic, TopicVerdict

DEFAULT_TOPIC_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MAX_PROMPT_CHARACTERS = 2000
# Percentages of the answer's words.
MOST_FROM_PROMPT = 75
MOST_REPEATED = 50
# An answer that holds this much of its prompt has read it out, which shows nothing of its topic.
RECITED_PERCENT = 80
FEWEST_RECITED_WORDS = 4
LEAST_RELEVANCE = 18
ADVICE: dict[TopicVerdict, tuple[str, str]] = {
    "off_topic": ("Talk about the question.", "Your answer seems to be about something else."),
    "repeats_prompt": ("Answer in your own words.", "You said the question again."),
    "repeats_itself": ("Add something new.", "You said the same words many times."),
}


def check_prompt(prompt: str, *, has_text: bool) -> None:
    if has_text:
        message = "A prompt goes with free speech, so leave out either it or the text or choices."
        raise TextError("bad_prompt", message)
    if len(prompt) > MAX_PROMPT_CHARACTERS:
        raise TextError("bad_prompt", f"The prompt has over {MAX_PROMPT_CHARACTERS:,} characters.")
    if not any(word.isascii() for word in tokens([prompt])):
        raise TextError("bad_prompt", "The prompt has no English words.")


def judge_topic(said: Iterable[str], prompt: str, similarity: Callable[[str, str], float]) -> Topic:
    words, asked = tokens(said), tokens([prompt])
    copied, repeated = copied_places(words, asked), repeated_places(words)
    is_recited = percent_of(len(copied_places(asked, words)), asked) >= RECITED_PERCENT
    left_out = repeated | copied if is_recited and len(asked) >= FEWEST_RECITED_WORDS else repeated
    own = " ".join(word for place, word in enumerate(words) if place not in left_out)
    relevance = round(100 * max(0.0, similarity(prompt, own))) if own else 0

    from_prompt, again = percent_of(len(copied), words), percent_of(len(repeated), words)
    verdict: TopicVerdict = "on_topic" if relevance >= LEAST_RELEVANCE else "off_topic"
    if from_prompt > MOST_FROM_PROMPT:
        verdict = "repeats_prompt"
    elif again > MOST_REPEATED:
        verdict = "repeats_itself"
    return Topic(verdict=verdict, relevance=relevance, from_prompt=from_prompt, repeated=again)


def advice_on(topic: Topic) -> Advice | None:
    if topic.verdict == "on_topic":
        return None
    headline, reason = ADVICE[topic.verdict]
    return Advice(code=topic.verdict, message=f"{headline} {reason}", headline=headline, tip=reason)
