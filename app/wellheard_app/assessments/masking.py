"""An assessment as its caller sees it. A learner is shown no profanity but their own text's."""

from typing import Any

from wellheard.text.profanity import mask_profanity, profanity_in
from wellheard_app.access.caller import Caller
from wellheard_app.assessments import schemas
from wellheard_app.tables import Assessment


def describe_assessment(caller: Caller, assessment: Assessment) -> schemas.Assessment:
    answer = schemas.Assessment.model_validate(assessment)
    if caller.role != "learner" or answer.report is None:
        return answer
    allowed = profanity_in(" ".join([assessment.text or "", *(assessment.choices or [])]))
    # What was heard is quoted in many places: the transcript, the words and the advice.
    masked = answer.report.model_validate(_masked(assessment.report, allowed))
    return answer.model_copy(update={"report": masked})


def _masked(value: Any, allowed: set[str]) -> Any:
    match value:
        case str():
            return mask_profanity(value, allowed)
        case list():
            return [_masked(each, allowed) for each in value]
        case dict():
            return {name: _masked(each, allowed) for name, each in value.items()}
    return value
