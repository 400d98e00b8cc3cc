"""Gathers the measures of a reading."""

from collections.abc import Mapping

from wellheard.alignment.insertions import Insertion
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.measures.catalogue import Measures
from wellheard.measures.flow import flow_measures, list_rests
from wellheard.measures.melodic import melodic_measures
from wellheard.measures.phonological import Panel, phonological_measures
from wellheard.measures.temporal import temporal_measures


def direct_measures(
    utterance: AlignedUtterance, insertions: Mapping[int, list[Insertion]], panel: Panel
) -> Measures:
    """All but those that the scorer and the listener give."""
    is_speech = utterance.posteriorgram.is_speech
    return (
        temporal_measures(utterance.features, is_speech, rests=list_rests(utterance))
        | phonological_measures(utterance.posteriorgram, utterance.alignment, panel)
        | melodic_measures(utterance.features, is_speech)
        | flow_measures(utterance, [each for own in insertions.values() for each in own])
    )
