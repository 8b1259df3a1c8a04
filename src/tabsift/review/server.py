"""Serves one review to the browser of the person who started it.

``GET /`` is the page, ``POST /decisions`` saves, and ``GET /queue`` ranks. Nothing else is served.
"""

import logging
import secrets
import socket
from collections.abc import Callable
from typing import Any

from flask import Flask, Response, abort, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from tabsift.review.session import Session
from tabsift.runtime.errors import InputError

_LOOPBACK = "127.0.0.1"
_MOST_BYTES = 16 * 2**20
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    """Takes a port on loopback at once, so that a port in use is known before the audit runs."""

    def __init__(self, port: int) -> None:
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {port}: {error.strerror}. Leave out --port to take a free one."
            ) from error
        self._port, self._token = self._socket.getsockname()[1], secrets.token_urlsafe(32)

    @property
    def address(self) -> str:
        return f"http://{_LOOPBACK}:{self._port}/?token={self._token}"

    def serve(
        self, session: Session, page: Callable[[Session], str], queue: Callable[[Session, int], Any]
    ) -> None:
        """Answer until interrupted. `page` renders the session, and `queue` gives its next rows."""
        app = Flask(__name__, static_folder=None)
        app.before_request(self._admit)
        app.after_request(_with_headers)
        app.register_error_handler(HTTPException, lambda error: _plain(error.description, error.code))
        app.register_error_handler(InputError, lambda error: _plain(str(error), 409))

        @app.get("/")
        def show() -> str:
            return page(session)

        @app.get("/queue")
        def rank() -> Any:
            return queue(session, max(0, request.args.get("skipped", 0, type=int)))

        @app.post("/decisions")
        def save() -> tuple[str, int]:
            session.decide(_changes(request.get_json()))
            return "", 204

        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A short wait is no news to a reviewer.
        create_server(app, sockets=[self._socket], threads=8, max_request_body_size=_MOST_BYTES).run()

    def close(self) -> None:
        self._socket.close()

    def _admit(self) -> None:
        """Refuse other names for this machine, other sites' pages, and anyone without the token."""
        host = request.headers.get("Host", "").lower()
        if host not in (f"{name}:{self._port}".removesuffix(":80") for name in (_LOOPBACK, "localhost")):
            abort(403, f"This review answers only at {_LOOPBACK}:{self._port}.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "This review answers only its own page.")
        if not secrets.compare_digest(request.args.get("token", "").encode(), self._token.encode()):
            abort(403, "Open the whole address that `tabsift review` printed. Each run has a new one.")


def _changes(body: Any) -> list[tuple[int, str, str]]:
    def is_change(item: Any) -> bool:
        return isinstance(item, list) and list(map(type, item)) == [int, str, str]

    if not isinstance(body, list) or not all(map(is_change, body)):
        abort(400, "Decisions are a list of [row, decision, label].")
    return [tuple(change) for change in body]


def _plain(message: str, status: int) -> Response:
    return Response(message, status, mimetype="text/plain")


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
