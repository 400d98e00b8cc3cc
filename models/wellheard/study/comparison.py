"""Where a machine is more forgiving than people, and where it is harsher."""

import numpy as np
from scipy.stats import false_discovery_control, fisher_exact

from wellheard.confusions.counts import Source
from wellheard.confusions.rates import PhoneRate, phone_rates
from wellheard.study.observations import Observation, StudyData, group_by, total
from wellheard.study.results import Comparison, Verdict
from wellheard.text.phones import PHONE_INDEX

FALSE_DISCOVERY_RATE = 0.05
LEAST_DIFFERENCE = 5
"""In percentage points."""
# Some label sets write each of these pairs as one phone.
MERGEABLE = (("AA", "AO"), ("SH", "ZH"))
MISSED_IF_MERGED = 20


def compare_with_people(data: StudyData, source: Source) -> tuple[list[Comparison], list[str]]:
    """The comparisons, and notes on their limits."""
    by_source = group_by(data.observations, lambda each: each.source)
    machine, human = by_source[source], by_source["human"]
    notes = []
    if shared := _recordings(machine) & _recordings(human):
        machine, human = _among(machine, shared), _among(human, shared)
    else:
        notes.append(
            "No annotation has the speaker and utterance of a recording, so people and machines "
            "are compared on different speech."
        )
    merged = _merged_pairs(machine, human)
    notes += [
        f"The annotations write {one} and {other} as one phone, so people's rates for it cover "
        "both, and neither is compared with a machine's."
        for one, other in merged
    ]

    machine_rates, human_rates = _rates(data, machine), _rates(data, human)
    keys = [
        (group, phone)
        for group, phone in sorted(machine_rates.keys() & human_rates.keys())
        if not any(phone in pair for pair in merged)
    ]
    p_values = np.array([_p_value(machine_rates[key], human_rates[key]) for key in keys])
    comparisons = [
        Comparison(
            group=key[0],
            phone=key[1],
            source=source,
            count=machine_rates[key].count,
            recognition_rate=machine_rates[key].recognition_rate,
            human_count=human_rates[key].count,
            human_recognition_rate=human_rates[key].recognition_rate,
            verdict=_verdict(machine_rates[key], human_rates[key], adjusted),
        )
        for key, adjusted in zip(keys, false_discovery_control(p_values), strict=True)
    ]
    return comparisons, notes


def _recordings(observations: list[Observation]) -> set[tuple[str, str]]:
    return {(each.speaker, each.utterance) for each in observations}


def _among(observations: list[Observation], recordings: set[tuple[str, str]]) -> list[Observation]:
    return [each for each in observations if (each.speaker, each.utterance) in recordings]


def _merged_pairs(machine: list[Observation], human: list[Observation]) -> list[tuple[str, str]]:
    """Pairs of which the texts often have a phone that the annotations never have."""
    in_texts, in_labels = total(machine).counts.sum(axis=1), total(human).counts.sum(axis=1)
    lacking = (in_texts >= MISSED_IF_MERGED) & (in_labels == 0)
    return [pair for pair in MERGEABLE if any(lacking[PHONE_INDEX[phone]] for phone in pair)]


def _rates(data: StudyData, observations: list[Observation]) -> dict[tuple[str, str], PhoneRate]:
    by_group = group_by(observations, lambda each: data.group_of(each.speaker))
    return {
        (group, rate.phone): rate
        for group, members in by_group.items()
        for rate in phone_rates(total(members).counts)
    }


def _p_value(*rates: PhoneRate) -> float:
    table = [[rate.recognised_count, rate.count - rate.recognised_count] for rate in rates]
    return float(fisher_exact(np.array(table)).pvalue)


def _verdict(machine: PhoneRate, human: PhoneRate, adjusted_p: float) -> Verdict:
    difference = machine.recognition_rate - human.recognition_rate
    if adjusted_p > FALSE_DISCOVERY_RATE or abs(difference) < LEAST_DIFFERENCE:
        return "similar"
    return "more_forgiving" if difference > 0 else "harsher"
