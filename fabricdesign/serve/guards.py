"""Keeps other web sites away from a server that reads and writes the user's files."""

from __future__ import annotations

import base64
import hashlib
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fabricdesign.files.document_limits import MAX_FILE_BYTES

ADDRESS = "127.0.0.1"
HOST_NAMES = [ADDRESS, "localhost"]
"""Any other name in a request is a site that has pointed its DNS record here. Any port is taken, for `ssh -L`."""
_LARGEST_REQUEST_BYTES = 3 * MAX_FILE_BYTES


def content_policy(frame_html: str) -> str:
    """Let the pages load nothing from elsewhere, and run no script but our files and those in this frame."""
    scripts = ["'self'"]
    for script in re.findall(r"<script>(.*?)</script>", frame_html, re.DOTALL):
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        scripts.append(f"'sha256-{digest}'")
    return (
        f"default-src 'self'; script-src {' '.join(scripts)}; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "frame-ancestors 'self'; base-uri 'none'; form-action 'none'"
    )


class SameSiteOnly:
    """Refuses what a page of another site asks for, and marks every answer as being for our own page alone."""

    def __init__(self, app: ASGIApp, policy: str) -> None:
        self._app = app
        self._headers = {
            "Content-Security-Policy": policy,
            "Cross-Origin-Resource-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        is_write = scope.get("method") not in ("GET", "HEAD")
        refusal = _refusal(Headers(scope=scope)) if is_write else None
        await (refusal or self._app)(scope, receive, send_with_headers)


def _refusal(headers: Headers) -> PlainTextResponse | None:
    own_origin = f"http://{headers.get('host')}"
    is_own_page = headers.get("origin", own_origin) == own_origin
    if not is_own_page or headers.get("sec-fetch-site", "same-origin") != "same-origin":
        return PlainTextResponse("only the review's own page may send this", 403)
    # No form can send this type, and another site's script must ask first, which we never allow.
    if headers.get("content-type", "").partition(";")[0] != "application/json":
        return PlainTextResponse("send application/json", 415)
    length = headers.get("content-length", "")
    if not length.isdecimal() or int(length) > _LARGEST_REQUEST_BYTES:
        return PlainTextResponse(f"an intent may have at most {MAX_FILE_BYTES:,} bytes", 413)
    return None
