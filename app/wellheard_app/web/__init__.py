"""Serves the dashboard and the learner's page: plain ES modules and CSS, which call the API."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from wellheard.advice.tips import TIPS
from wellheard.measures.catalogue import MEASURES
from wellheard.study.figures import AXIS
from wellheard.text.phones import IPA

STATIC = Path(__file__).parent / "static"
CONTENT_SECURITY_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "media-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy allowed, the browser refuses to parse any string as HTML.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(CONTENT_SECURITY_POLICY),
    "Referrer-Policy": "same-origin",
    # Checked on every visit, so that an upgrade never leaves a browser with a mix of versions.
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def get_dashboard() -> FileResponse:
    return FileResponse(STATIC / "index.html", headers=HEADERS)


@router.get("/learn")
async def get_learner_page() -> FileResponse:
    return FileResponse(STATIC / "learn.html", headers=HEADERS | {"Referrer-Policy": "no-referrer"})


@router.get("/dashboard/glossary.json")
async def get_glossary() -> JSONResponse:
    measures = {name: asdict(measure) for name, measure in MEASURES.items()}
    sounds = {phone: {"ipa": IPA[phone], **TIPS[phone]._asdict()} for phone in AXIS if phone in IPA}
    return JSONResponse({"measures": measures, "sounds": sounds}, headers=HEADERS)


class _Files(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(HEADERS)
        return response


def install(app: FastAPI) -> None:
    app.include_router(router)
    app.mount("/dashboard", _Files(directory=STATIC))
