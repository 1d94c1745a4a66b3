"""The workbench's web server, with the guards that keep other sites and accounts out."""

from __future__ import annotations

import secrets
import socket
from collections.abc import Callable
from typing import Any

import attrs
from flask import Flask, Response, abort, jsonify, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from .folder.workspace import LIMITS, Workspace
from .messages import Malformed, Reply, Request, answer

HOST = "127.0.0.1"
_MOST_BYTES = 8 * LIMITS.bytes
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# On Windows, Python takes these from the registry, where they are often wrong.
_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml", "html": "text/html"}


@attrs.frozen
class _Hangup:
    """Cancels work that nobody waits for: the page drops a question when it has a newer one."""

    is_set: Callable[[], bool]


def _guard(app: Flask, secret: str) -> None:
    # Another Host name means that some site has pointed its own name at this computer.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=_MOST_BYTES)

    @app.before_request
    def refuse_strangers() -> None:
        # Not a cookie: a browser would send that to another account's server on any other port.
        is_known = secrets.compare_digest(request.args.get("token", "").encode(), secret.encode())
        if not is_known and request.endpoint != "static":
            abort(403, "Open the whole address that `houserule serve` printed, with its token.")

    @app.before_request
    def refuse_other_sites() -> None:
        if request.endpoint == "page":
            return  # A link or the file that opens the browser may lead here, given the secret.
        own = f"http://{request.host}"
        site = request.headers.get("Sec-Fetch-Site", "none")
        if request.headers.get("Origin", own) != own or site not in ("none", "same-origin"):
            abort(403, "The workbench answers only its own page. Type its address in the browser.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.endpoint == "static" and response.status_code == 200:
            response.mimetype = _TYPES.get(request.path.rpartition(".")[2], "text/plain")
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[Response, int]:
        if request.endpoint == "page":
            return Response(error.description, mimetype="text/plain"), error.code or 500
        return jsonify(problems=[{"message": error.description}]), error.code or 500


def create_app(workspace: Workspace, secret: str) -> Flask:
    app = Flask(__name__)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    _guard(app, secret)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.post("/api/<path:route>")
    def api(route: str) -> Reply:
        hangup = _Hangup(request.environ.get("waitress.client_disconnected", bool))
        try:
            return answer(route, Request(workspace, request.get_json(), hangup))
        except Malformed as error:
            abort(400, str(error))

    return app


def listen(workspace: Workspace, port: int, secret: str) -> Any:
    """A server that is bound but not yet running. Port 0 is any free one."""
    return create_server(
        create_app(workspace, secret),
        # Waitress's own socket would, on Windows, share a port that is already in use.
        sockets=[socket.create_server((HOST, port))],
        threads=12,
        max_request_body_size=_MOST_BYTES,
        channel_request_lookahead=1,  # lets a request see that its client has gone
    )


def address_of(server: Any, secret: str) -> str:
    return f"http://{HOST}:{server.effective_port}/?token={secret}"
