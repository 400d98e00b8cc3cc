"""A bundle's own networks, regression and tables, loaded and ready to score acoustic features."""

from dataclasses import dataclass

from wellheard.bundle import Bundle
from wellheard.scoring.regression import Regression, default_regression
from wellheard.scoring.trained import TrainedModels
from wellheard.text.functional_load import FunctionalLoad


@dataclass(frozen=True)
class ScoringModel:
    bundle: Bundle
    networks: TrainedModels
    regression: Regression
    functional_load: FunctionalLoad

    @classmethod
    def load(cls, bundle: Bundle) -> ScoringModel:
        # Another transcriber gives the measures another version, with the same default.
        regression = default_regression(bundle.folder).model_copy(
            update={"extractor": bundle.extractor}
        )
        networks = TrainedModels.load(bundle.folder)
        return cls(bundle, networks, regression, FunctionalLoad(bundle.folder))
