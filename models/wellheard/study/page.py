"""A study as one HTML page, with no script and nothing to fetch."""

from collections import defaultdict
from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined

from wellheard.study import figures
from wellheard.study.results import Comparison, Study
from wellheard.text.phones import IPA

CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
SOURCE_NAMES = {"asr": "Recogniser", "human": "Annotators", "wellheard": "Wellheard"}
# Past these, a page grows too heavy to read or to open. The tables hold everything.
MOST_SPEAKERS_IN_DETAIL = 40
MOST_GROUPS_IN_DETAIL = 30
MOST_NOTES = 50

_templates = Environment(
    loader=PackageLoader("wellheard.study"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(figures=figures, IPA=IPA, SOURCE_NAMES=SOURCE_NAMES)


def render_page(study: Study) -> str:
    sizes = {row.group: row.speakers for row in sorted(study.groups, key=lambda row: row.speakers)}
    largest = sorted(sizes, key=lambda group: (-sizes[group], group))[:MOST_GROUPS_IN_DETAIL]
    speakers = sorted({(row.group, row.speaker) for row in study.speakers})
    return _templates.get_template("page.html").render(
        study=study,
        policy=CONTENT_SECURITY_POLICY,
        groups=sorted(largest),
        group_count=len(sizes),
        speakers=speakers if len(speakers) <= MOST_SPEAKERS_IN_DETAIL else [],
        speaker_count=len(speakers),
        rates={(row.group, row.phone, row.source): row for row in study.phones},
        group_totals={(row.group, row.source): row for row in study.groups},
        speaker_totals={(row.speaker, row.source): row for row in study.speakers},
        differences=_differences(study.comparisons),
        notes=study.notes[:MOST_NOTES],
    )


def _differences(comparisons: Iterable[Comparison]) -> dict[tuple[str, str, str], list[Comparison]]:
    """By source, group and verdict, the widest gap first."""
    differences = defaultdict(list)
    for row in sorted(comparisons, key=_gap, reverse=True):
        differences[str(row.source), row.group, str(row.verdict)].append(row)
    return dict(differences)


def _gap(comparison: Comparison) -> float:
    return abs(comparison.recognition_rate - comparison.human_recognition_rate)
