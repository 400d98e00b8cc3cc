"""What retraining and evaluation report."""

from typing import Literal

from pydantic import Field

from wellheard.report import FrozenModel

Method = Literal["shrinkage", "paper"]

MIN_RECORDINGS = 20
MIN_LEARNERS = 5
MAX_POINTS = 1000


class Agreement(FrozenModel):
    """How close a model's scores are to the recordings' mean ratings."""

    r: float | None = Field(description="Pearson's; null if the scores or ratings do not vary")
    error: float = Field(description="Root mean square, in points")
    bias: float = Field(description="The mean of score minus rating")


class Coefficient(FrozenModel):
    measure: str
    b: float = Field(description="Points for each unit of the measure")
    beta: float = Field(description="Standard deviations of rating for each of the measure")
    p: float | None = Field(description="Of this measure in a least-squares fit to the ratings")
    vif: float | None = Field(description="Null, like p, if the measure adds nothing to the rest")


class Rater(FrozenModel):
    rater: str
    ratings: int
    offset: float = Field(description="Points more lenient than the average rater")


class Point(FrozenModel):
    predicted: float
    rated: float


class HeldOutPoint(Point):
    current: float = Field(description="The score from the model that was live")


class Evaluation(Agreement):
    model: str
    recordings: int
    learners: int
    rater_agreement: float | None = Field(description="The mean r between two raters")
    points: list[Point] = Field(description=f"At most {MAX_POINTS}")


class Statistics(FrozenModel):
    method: Method
    recordings: int
    ratings: int
    learners: int
    r_squared: float | None = Field(description="On the ratings that it was fitted to")
    intercept: float = Field(description="The constant that goes with each `b`")
    coefficients: list[Coefficient]
    rater_agreement: float | None = Field(description="The mean r between two raters")
    raters: list[Rater]
    held_out: Agreement = Field(description="The new model, on learners it was not fitted to")
    current: Agreement = Field(description="The model that was live, likewise")
    current_model: str
    predicts_p: float = Field(description="The chance of predicting this well by luck")
    beats_p: float = Field(description="The chance of beating the current model this far by luck")
    points: list[HeldOutPoint] = Field(description=f"At most {MAX_POINTS}")
