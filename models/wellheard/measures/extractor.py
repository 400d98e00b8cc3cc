"""Gathers the measures of a reading."""

from wellheard.alignment.utterance import AlignedUtterance
from wellheard.measures.catalogue import Measures
from wellheard.measures.flow import flow_measures
from wellheard.measures.melodic import melodic_measures
from wellheard.measures.phonological import Panel, phonological_measures
from wellheard.measures.temporal import temporal_measures


def direct_measures(utterance: AlignedUtterance, panel: Panel) -> Measures:
    """All but the three that the scorer predicts."""
    is_speech = utterance.posteriorgram.is_speech
    return (
        temporal_measures(utterance.features, is_speech)
        | phonological_measures(utterance.posteriorgram, utterance.alignment, panel)
        | melodic_measures(utterance.features, is_speech)
        | flow_measures(utterance)
    )
