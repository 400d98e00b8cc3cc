"""What a client asks for, in the address and in `speech.context` or the REST header."""

import base64
from codecs import BOM_UTF8
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError
from pydantic_core import from_json

from wellheard.report import Accent
from wellheard_app.assessments.uploads import Upload
from wellheard_app.platform.errors import InvalidError
from wellheard_app.platform.schemas import Id, RequestSchema

BRITISH_LOCALES = ("en-gb", "en-ie", "en-au", "en-nz", "en-za")
# What the SDK adds to `speech.context` for features that Wellheard lacks, in lower case.
UNSUPPORTED = {
    "translation": "translation",
    "speakerdiarization": "speaker diarization",
    "contentassessment": "content assessment",
    "custommodels": "custom models",
}
LONGEST_SILENCE_MS = 20_000

AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Grading(RequestSchema):
    """Azure's pronunciation assessment parameters. Its own clients vary their case."""

    text: str | None = Field(None, alias="referencetext", pattern=r"^[^\x00]*$")
    system: Annotated[Literal["fivepoint", "hundredmark"], AnyCase] = Field(
        "fivepoint", alias="gradingsystem"
    )
    granularity: Annotated[Literal["phoneme", "word", "fulltext"], AnyCase] = "phoneme"
    dimension: Annotated[Literal["basic", "comprehensive"], AnyCase] = "basic"
    alphabet: Annotated[Literal["sapi", "ipa"], AnyCase] = Field("sapi", alias="phonemealphabet")
    nbest: int = Field(0, alias="nbestphonemecount", ge=0)
    miscue: bool = Field(False, alias="enablemiscue")
    prosody: bool = Field(False, alias="enableprosodyassessment")


class _Settings(BaseModel):
    """The address's parameters, and those of `speech.context` that override them."""

    learner: Id | None = None
    class_id: Id | None = Field(None, alias="class")
    exercise: Id | None = None
    language: Annotated[str, AnyCase] = "en-us"
    format: Annotated[Literal["simple", "detailed"], AnyCase] = "simple"
    profanity: Annotated[Literal["masked", "removed", "raw"], AnyCase] = "masked"
    mode: Annotated[Literal["interactive", "conversation", "dictation"], AnyCase]
    initialsilencetimeoutms: int | None = Field(None, ge=0)
    segmentationsilencetimeoutms: int | None = Field(None, ge=100, le=LONGEST_SILENCE_MS)
    endsilencetimeoutms: int | None = Field(None, ge=0)


@dataclass(frozen=True)
class Options:
    upload: Upload
    grading: Grading | None
    """None if the client wants only a transcript."""
    is_detailed: bool
    is_continuous: bool
    profanity: str
    initial_silence_s: float | None
    end_silence_s: float | None


def from_header(query: Mapping[str, str], header: str | None) -> Options:
    """For the REST route, whose `Pronunciation-Assessment` header is JSON in Base64."""
    try:
        parameters = None if header is None else read_json(base64.b64decode(header + "=="))
    except ValueError, InvalidError:
        raise _refusal("Pronunciation-Assessment should be a JSON object in Base64.") from None
    return _options({**query, "mode": "interactive"}, parameters)


def from_context(query: Mapping[str, str], mode: str, context: dict[str, Any]) -> Options:
    """For the WebSocket. `context` is the latest `speech.context`, from `read_json`."""
    detection = section(context, "phrasedetection")
    enrichment = section(detection, "enrichment")
    for name, feature in UNSUPPORTED.items():
        if any(part.get(name) for part in (context, detection, enrichment)):
            raise _refusal(f"Wellheard does not support {feature}.")
    if section(context, "languageid"):
        raise _refusal("Wellheard does not detect languages. Set the language to en-US or en-GB.")
    mode = str(detection.get("mode") or mode).lower()
    segmentation = section(section(detection, mode), "segmentation")
    given = {
        "mode": mode,
        "language": detection.get("language"),
        "format": section(context, "phraseoutput").get("format"),
        "profanity": enrichment.get("profanity"),
        "initialsilencetimeoutms": detection.get("initialsilencetimeout"),
        "endsilencetimeoutms": detection.get("trailingsilencetimeout"),
        "segmentationsilencetimeoutms": segmentation.get("segmentationsilencetimeoutms"),
    }
    parameters = None
    if "pronunciationassessment" in enrichment:
        parameters = {"dimension": "comprehensive"} | section(enrichment, "pronunciationassessment")
    return _options({**query, **_without_blanks(given)}, parameters)


def read_json(document: bytes) -> dict[str, Any]:
    """An object, with its keys in lower case."""
    try:
        parsed = from_json(document.removeprefix(BOM_UTF8))
    except ValueError:
        parsed = None
    if not isinstance(parsed, dict):
        raise _refusal("A message's body should be a JSON object.")
    return _in_lower_case(parsed)


def section(document: dict[str, Any], name: str) -> dict[str, Any]:
    found = document.get(name)
    return _in_lower_case(found) if isinstance(found, dict) else {}


def _options(given: Mapping[str, Any], parameters: dict[str, Any] | None) -> Options:
    given = _without_blanks(_in_lower_case(given))
    if "cid" in given:
        raise _refusal("Wellheard does not support custom models. Leave out the endpoint id.")
    settings = _validated(_Settings, given)
    if settings.language.partition("-")[0] != "en":
        raise _refusal(f"Wellheard assesses only English, not {settings.language[:20]}.")
    grading = None if parameters is None else _validated(Grading, _without_blanks(parameters))
    accent: Accent = "british" if settings.language in BRITISH_LOCALES else "american"
    end_silence_ms = settings.segmentationsilencetimeoutms or settings.endsilencetimeoutms
    initial_silence_ms = settings.initialsilencetimeoutms
    return Options(
        upload=Upload(
            text=grading.text if grading and (grading.text or "").strip() else None,
            accent=accent,
            learner_id=settings.learner,
            class_id=settings.class_id,
            exercise=settings.exercise,
        ),
        grading=grading,
        is_detailed=grading is not None or settings.format == "detailed",
        is_continuous=settings.mode != "interactive",
        profanity=settings.profanity,
        initial_silence_s=initial_silence_ms / 1000 if initial_silence_ms else None,
        end_silence_s=min(end_silence_ms, LONGEST_SILENCE_MS) / 1000 if end_silence_ms else None,
    )


def _validated[Model: BaseModel](model: type[Model], given: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])[:40]
        if fault["type"] == "extra_forbidden":
            raise _refusal(f"Wellheard does not support the option {name}.") from None
        raise _refusal(f"{name}: {fault['msg'].removeprefix('Value error, ')}.") from None


def _in_lower_case(document: Mapping[str, Any]) -> dict[str, Any]:
    return {name.lower(): value for name, value in document.items()}


def _without_blanks(document: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in document.items() if value not in (None, "")}


def _refusal(message: str) -> InvalidError:
    return InvalidError("bad_request", message)
