"""Lets an id in a path hold a slash, written as `%2F`. Servers decode it before routing."""

import unicodedata
from urllib.parse import unquote

from starlette.requests import HTTPConnection
from starlette.types import Scope

from wellheard_app.platform.errors import NotFoundError


def keep_slashes_in_ids(scope: Scope) -> None:
    """Routes by the path as sent, so that the class `7%2FB` is one segment and not two."""
    segments = [unquote(segment) for segment in scope["raw_path"].split(b"/")]
    if any("\0" in segment for segment in segments):
        raise NotFoundError("not_found", "There is nothing at that address.")
    scope["path"] = "/".join(part.replace("%", "%25").replace("/", "%2F") for part in segments)


async def restore_slashes_in_ids(request: HTTPConnection) -> None:
    """The other half of `keep_slashes_in_ids`, run once a route has been chosen."""
    for name, part in request.path_params.items():
        request.path_params[name] = unicodedata.normalize("NFC", unquote(part))
