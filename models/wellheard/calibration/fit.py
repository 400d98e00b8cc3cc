"""Saito et al.'s study on a researcher's own data: the regression, and how far the raters agree."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from pydantic import Field, ValidationError

from wellheard.calibration.linear import NEGLIGIBLE
from wellheard.calibration.ratings import MIN_SHARED_RECORDINGS, RatedRecording, RatedSet
from wellheard.calibration.results import Coefficient, Method, Rater, Statistics
from wellheard.calibration.retrain import Model, fold_of, retrain
from wellheard.errors import ModelError
from wellheard.measures.catalogue import MEASURES
from wellheard.report import FrozenModel
from wellheard.scoring.regression import Floats, Regression
from wellheard.spreadsheet import write_table

NOT_A_MODEL = "It is not the model.json that `wellheard fit` writes."


class Reliability(FrozenModel):
    """On the recordings that every regular rater rated."""

    recordings: int
    raters: int
    cronbach_alpha: float
    icc_single: float = Field(description="Shrout and Fleiss's ICC(2,1): one rater's agreement")
    icc_mean: float = Field(description="Their ICC(2,k): that of the raters' mean")


class FitStatistics(Statistics):
    reliability: Reliability | None
    is_better: bool = Field(description="Whether it beats the default model beyond chance")
    verdict: str


@dataclass(frozen=True)
class Fit:
    model: Regression
    statistics: FitStatistics
    recordings: bytes
    """A table of each recording's mean rating, scores and measures."""

    def files(self) -> dict[str, bytes]:
        coefficients = [list(dict(row).values()) for row in self.statistics.coefficients]
        raters = [list(dict(row).values()) for row in self.statistics.raters]
        return {
            "model.json": self.model.model_dump_json(indent=2).encode(),
            "statistics.json": self.statistics.model_dump_json(indent=2).encode(),
            "coefficients.csv": write_table(list(Coefficient.model_fields), coefficients),
            "raters.csv": write_table(list(Rater.model_fields), raters),
            "recordings.csv": self.recordings,
        }


def fit_ratings(
    recordings: Mapping[str, RatedRecording], default: Regression, method: Method, name: str
) -> Fit:
    """`recordings` are keyed by the names of their files."""
    fitted = retrain(list(recordings.values()), Model(default), default, method)
    rated = RatedSet.of(list(recordings.values()), default)
    by_rater = rated.scores[:, rated.regular_raters].toarray()
    statistics = FitStatistics(
        **dict(fitted.statistics),
        reliability=reliability(by_rater[by_rater.all(axis=1)]),
        is_better=fitted.is_better,
        verdict=fitted.verdict,
    )
    model = fitted.model.regression.model_copy(update={"name": name})
    return Fit(model, statistics, _recordings_table(recordings, fitted.model, default))


def read_model(data: bytes, extractor: str) -> Regression:
    """A `model.json`, checked for use with the measures of this extractor."""
    try:
        model = Regression.model_validate_json(data)
    except ValidationError:
        raise ModelError("bad_model", NOT_A_MODEL) from None
    check_model(model, extractor)
    return model


def check_model(model: Regression, extractor: str) -> None:
    if not _is_usable(model):
        raise ModelError("bad_model", NOT_A_MODEL)
    if model.extractor != extractor:
        raise ModelError(
            "extractor_mismatch",
            f"The model was fitted on measures from extractor {model.extractor}, and these are "
            f"from {extractor}. Run `wellheard fit` again with this release and its settings.",
        )


def _is_usable(model: Regression) -> bool:
    numbers = [model.baseline, model.residual_error, model.brevity_error]
    for term in model.terms:
        numbers += [term.mean, term.scale, term.coefficient, *term.native_range]
    measures = {term.measure for term in model.terms if term.scale > NEGLIGIBLE} & MEASURES.keys()
    return 0 < len(measures) == len(model.terms) and all(abs(each) < 1e9 for each in numbers)


def reliability(scores: Floats) -> Reliability | None:
    """From a two-way analysis of variance, with a row for each recording and a column per rater."""
    n, k = scores.shape
    if n < MIN_SHARED_RECORDINGS or k < 2 or scores.mean(axis=1).var() < NEGLIGIBLE:
        return None
    row_means, column_means = scores.mean(axis=1, keepdims=True), scores.mean(axis=0)
    # Mean squares.
    rows, columns = k * row_means.var(ddof=1), n * column_means.var(ddof=1)
    error = np.sum((scores - row_means - column_means + scores.mean()) ** 2) / (n - 1) / (k - 1)
    return Reliability(
        recordings=n,
        raters=k,
        cronbach_alpha=1 - error / rows,
        icc_single=(rows - error) / (rows + (k - 1) * error + k * (columns - error) / n),
        icc_mean=(rows - error) / (rows + (columns - error) / n),
    )


def _recordings_table(
    recordings: Mapping[str, RatedRecording], model: Model, default: Regression
) -> bytes:
    scores = ("fitted_score", "held_out_score", "default_score")
    rows = []
    for audio, recording in recordings.items():
        models = model.regression, model.without_fold(fold_of(recording.learner)), default
        ratings = list(recording.ratings.values())
        rows.append(
            [
                *(audio, recording.learner, len(ratings), round(sum(ratings) / len(ratings), 3)),
                *(each.scores([recording.measures])[0] for each in models),
                *(recording.measures.get(measure) for measure in MEASURES),
            ]
        )
    return write_table(("audio", "speaker", "ratings", "mean_rating", *scores, *MEASURES), rows)
