"""What was said in free speech: its vocabulary, and whether it answers a prompt.

Both stand beside the score and never change it, since they say nothing of how clear the speech is.
"""

import logging
from collections.abc import Callable

from wellheard.content.topic import advice_on, judge_topic
from wellheard.content.vocabulary import describe_vocabulary
from wellheard.errors import ModelError
from wellheard.report import Report

log = logging.getLogger(__name__)


def with_content(
    report: Report, prompt: str | None, similarity: Callable[[str, str], float]
) -> Report:
    """`similarity` compares two texts' meanings, and is called only if there is a prompt."""
    said = [word.text for word in report.words if word.text and word.error != "inserted"]
    report = report.model_copy(update={"vocabulary": describe_vocabulary(said)})
    if not prompt:
        return report
    try:
        topic = judge_topic(said, prompt, similarity)
    except ModelError as error:  # The rest of the report is still good.
        log.warning("The topic was not judged. %s", error)
        return report
    # A verdict that rests on guessed words is too unsure to put to the learner.
    advice = None if report.words_guessed else advice_on(topic)
    return report.model_copy(
        update={"topic": topic, "advice": [advice, *report.advice[:2]] if advice else report.advice}
    )
