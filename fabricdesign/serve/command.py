"""Starts the live review's web server, and stops it."""

from __future__ import annotations

import os
import socket
import threading
import webbrowser
from contextlib import closing
from pathlib import Path

import uvicorn

from fabricdesign.compiler import is_bundle
from fabricdesign.errors import InputError
from fabricdesign.serve.app import LiveServer
from fabricdesign.serve.guards import ADDRESS
from fabricdesign.serve.intent_file import read_saved


class _WebServer(uvicorn.Server):
    """Ends the jobs first when it stops, since the requests that wait for them would hold it up."""

    def __init__(self, live: LiveServer) -> None:
        config = uvicorn.Config(live.app, log_level="error", lifespan="off", ws="none", proxy_headers=False)
        super().__init__(config)
        self._live = live

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._live.close()
        await super().shutdown(sockets)


def serve_intent(path: Path, *, port: int = 0, strict: bool = False, open_browser: bool = True) -> None:
    """Serve the review of an intent, which need not exist yet, until a signal ends it. Port 0 takes a free one."""
    _refuse_unusable(path)
    with _listen(port) as listener, closing(LiveServer(path, strict=strict)) as live:
        url = f"http://{ADDRESS}:{listener.getsockname()[1]}/"
        print(f"The review of {path} is at {url}\nPress Ctrl-C to stop.", flush=True)
        if open_browser:
            # Some browsers don't return until they are closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        _WebServer(live).run(sockets=[listener])


def _refuse_unusable(path: Path) -> None:
    if is_bundle(path):
        fix = "name an intent; to change a bundle, write one with that folder as its `baseline`"
        raise InputError.at((), "is a folder or a bundle, and has no text to edit", fix, str(path))
    if path.exists() and not path.is_file():
        raise InputError.at((), "is no regular file", "name a YAML or JSON file", str(path))
    if not path.parent.is_dir():
        raise InputError.at((), "is in a folder that does not exist", "name a file in a folder that does", str(path))
    read_saved(path)


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        fix = "choose another, or leave --port out to get a free one"
        raise InputError.at(("--port",), f"{port} can't be used: {reason}", fix) from None
    # Without this, the last line of an answer may wait 40 ms for the browser's acknowledgment of the one before.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
