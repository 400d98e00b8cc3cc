"""One JSON object a line, on standard error, carrying the request and the job that it is about.

An exception's message can quote a learner's text, so only its type and its frames are logged.
"""

import json
import logging
import sys
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "color_message", "data"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": request_id.get(),
        }
        entry |= {
            name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS
        }
        if record.exc_info and (error := record.exc_info[1]):
            entry["error"] = type(error).__name__
            entry["traceback"] = "".join(traceback.format_tb(error.__traceback__))
        known = {name: value for name, value in entry.items() if value is not None}
        return json.dumps(known, default=str)


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter())
    # Libraries say too much below a warning, and some of it, such as a query's values, is private.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ["wellheard", "wellheard_app", "wellheard_workers"]:
        logging.getLogger(package).setLevel(level)
    logging.captureWarnings(True)
    if sys.stderr.isatty() and level == "INFO":
        # On a terminal, a line for each request would scroll the first admin key out of sight.
        logging.getLogger("wellheard_app.http.gate").setLevel(logging.WARNING)
