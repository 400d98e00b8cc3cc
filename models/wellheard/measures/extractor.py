"""Gathers the measures of a reading."""

from wellheard.measures.catalogue import Measures
from wellheard.measures.flow import flow_measures
from wellheard.measures.melodic import melodic_measures
from wellheard.measures.phonological import Panel, phonological_measures
from wellheard.measures.temporal import temporal_measures
from wellheard.reading import Reading

# Raise this with any change to the code that moves a measure's value. Stored measures of another
# version are then extracted again before a regression is applied to them.
MEASURES_VERSION = 1


def direct_measures(reading: Reading, panel: Panel) -> Measures:
    """All but the three that the scorer predicts."""
    is_speech = reading.posteriorgram.is_speech
    return (
        temporal_measures(reading.hearing, is_speech)
        | phonological_measures(reading.posteriorgram, reading.alignment, panel)
        | melodic_measures(reading.hearing, is_speech)
        | flow_measures(reading)
    )
