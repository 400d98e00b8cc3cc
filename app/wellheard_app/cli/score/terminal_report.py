"""A report for the terminal. Marks and signs say all that the colours do.

Users' words go into Text objects, never into Rich's markup.
"""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from wellheard.exports.textgrid import describe_fault
from wellheard.measures.catalogue import MEASURES
from wellheard.report import Choice, Comprehensibility, Phone, Report, Vocabulary, Word
from wellheard_app.cli.terminal import printable

WORD_MARKS: dict[str | None, tuple[str, str]] = {
    None: ("{}", "green"),
    "mispronounced": ("*{}*", "bold red"),
    "omitted": ("[{}]", "yellow"),
    "inserted": ("+{}", "magenta"),
}
BAR_WIDTH = 10
MAX_FAULTS = 12
# A word with no error is still listed if most listeners would miss it.
UNDERSTOOD_BY_MOST = 50
TOPIC_VERDICTS = {
    "on_topic": "The answer is on its topic",
    "off_topic": "The answer seems to be off its topic",
    "repeats_prompt": "The answer only repeats the prompt",
    "repeats_itself": "The answer mostly repeats itself",
}


def render(audio: str, report: Report) -> Group:
    title = Text(printable(audio), "bold")
    if report.duration_s:
        title.append(f"  {report.duration_s:.1f} s", "not bold dim")
    return Group(title, *(Padding(part, (0, 0, 1, 2), expand=False) for part in _parts(report)))


def _parts(report: Report) -> Iterator[RenderableType]:
    if report.status == "unscorable":
        message = printable(report.message or "")
        yield Text.assemble((f"Not scored ({report.reason}). ", "yellow"), message)
        return
    yield _headline(report)
    if report.choice:
        yield _choice(report.choice)
    yield _words(report.words)
    if faulty := [word for word in report.words if _faults(word)]:
        yield _fault_table(faulty)
    if report.comprehensibility:
        yield _contributions(report.comprehensibility)
    if topic := report.topic:
        yield Text(f"{TOPIC_VERDICTS[topic.verdict]} (relevance {topic.relevance} of 100).")
    if report.vocabulary:
        yield _vocabulary(report.vocabulary)
    if listener := report.listener:
        heading = f"A machine listener heard ({listener.word_error_rate:.0f}% word errors)"
        yield Text.assemble((heading, "bold"), "\n", printable(listener.transcript))
    if report.advice:
        steps = Table.grid(padding=(0, 1))
        for number, advice in enumerate(report.advice, start=1):
            steps.add_row(f"{number}.", Text(printable(advice.message)))
        yield Group(Text("What to work on", "bold"), steps)


def _headline(report: Report) -> Text:
    if rating := report.comprehensibility:
        low, high = rating.interval
        headline = Text.assemble(
            (f"Comprehensibility {rating.score:.1f} of 9", "bold cyan"),
            f"  (most listeners would give {low:.1f} to {high:.1f})",
        )
    else:
        headline = Text(printable(report.message or "Too few words for a comprehensibility score."))
    if report.scores:
        scores = ", ".join(f"{name} {score}" for name, score in report.scores)
        headline.append(f"\nOf 100: {scores}")
    return headline


def _choice(choice: Choice) -> Text:
    heard = f'Heard "{choice.heard}"' if choice.heard else "Heard none of the choices"
    options = ", ".join(f"{option.text} {option.probability:.0%}" for option in choice.options)
    return Text.assemble((printable(heard), "bold"), printable(f"  ({options})"))


def _vocabulary(vocabulary: Vocabulary) -> Text:
    diversity = f", MTLD {vocabulary.mtld:.0f}" if vocabulary.mtld else ""
    return Text(
        f"Vocabulary: {vocabulary.words} words, {vocabulary.different_words} different{diversity}; "
        f"{vocabulary.bands.first_1000:.0f}% are among the commonest 1,000."
    )


def _words(words: list[Word]) -> Text:
    def marked(text: str, error: str | None) -> Text:
        pattern, style = WORD_MARKS[error]
        return Text(pattern.format(printable(text)), style)

    line = Text(" ").join(marked(word.text or "…", word.error) for word in words)
    errors: set[str | None] = {word.error for word in words}
    if key := [marked(error, error) for error in WORD_MARKS if error and error in errors]:
        line.append_text(Text.assemble("\nKey: ", Text("  ").join(key), style="dim"))
    return line


def _faults(word: Word) -> list[str]:
    if word.error in ("omitted", "inserted"):
        return []
    if word.heard_as:  # Its sounds are then another word's, so no single one is to blame.
        return [f'"{printable(word.heard_as)}"']
    faults = [_phone_fault(phone) for phone in word.phones if phone.error]
    if word.stress and word.stress.heard != word.stress.expected:
        faults.append(f"stress on syllable {word.stress.heard}, not {word.stress.expected}")
    if not faults and word.understood is not None and word.understood < UNDERSTOOD_BY_MOST:
        faults.append("hard to catch")
    return faults


def _phone_fault(phone: Phone) -> str:
    return describe_fault(phone) + (" (slight)" if phone.severity == "slight" else "")


def _fault_table(words: list[Word]) -> RenderableType:
    table = Table("Word", box=None, pad_edge=False)
    table.add_column("At", justify="right")
    table.add_column("Score", justify="right")
    table.add_column("Understood", justify="right")
    table.add_column("What was heard")
    worst = sorted(words, key=lambda word: (word.understood or 0, word.score))[:MAX_FAULTS]
    for word in sorted(worst, key=lambda word: word.start_s or 0):
        name, faults = Text(printable(word.text)), Text(", ".join(_faults(word)))
        understood = "" if word.understood is None else f"{word.understood}%"
        table.add_row(name, f"{word.start_s:.1f} s", str(word.score), understood, faults)
    if others := len(words) - len(worst):
        return Group(table, Text(f"and {others} more, which --json lists", "dim"))
    return table


def _contributions(rating: Comprehensibility) -> Table:
    table = Table("Measure", box=None, pad_edge=False)
    for heading in ("Value", "Natives", "Points"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column(no_wrap=True)
    table.add_row("Baseline", "", "", f"{rating.baseline:.2f}")
    full_bar = max([1.0, *(abs(feature.contribution) for feature in rating.features)])
    for feature in sorted(rating.features, key=lambda feature: -feature.contribution):
        table.add_row(
            MEASURES[feature.name].label,
            _number(feature.value),
            " to ".join(map(_number, feature.native_range)),
            f"{feature.contribution:+.2f}",
            _bar(feature.contribution / full_bar),
        )
    table.add_row("Score (1 to 9)", "", "", f"{rating.score:.2f}", style="bold")
    return table


def _bar(share: float) -> Text:
    """Losses grow to the left of the axis, and gains to the right."""
    blocks = "█" * round(abs(share) * BAR_WIDTH)
    loss, gain = (blocks, "") if share < 0 else ("", blocks)
    return Text.assemble((loss.rjust(BAR_WIDTH), "red"), ("│", "dim"), (gain, "green"))


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 10 else f"{value:.2f}"
