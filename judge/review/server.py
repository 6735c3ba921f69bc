"""Serves the page on loopback. Each route has the name of its method."""

import secrets
import socket

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from judge.common.errors import InputError, JudgeError
from judge.common.text import harmless
from judge.common.validation import explain
from judge.review.background import BackgroundJobs
from judge.review.editor import RubricEditor
from judge.review.guard import Guard
from judge.review.label_routes import LabelRoutes
from judge.review.labelling import Labelling, Stale
from judge.review.pages import Pages
from judge.review.result_routes import ResultRoutes
from judge.review.rubric_routes import RubricRoutes
from judge.review.start import Start

MAX_BODY_BYTES = 1_000_000


def _refused(_: Request, error: Exception) -> Response:
    text = explain(error) if isinstance(error, ValidationError) else str(error)
    status = 400 if isinstance(error, ValidationError | InputError) else 503
    return PlainTextResponse(harmless(text), 409 if isinstance(error, Stale) else status)


def _application(pages: Pages) -> Starlette:
    labels = LabelRoutes(pages)
    routes = [Route("/", labels.home)]
    for group in (labels, RubricRoutes(pages), ResultRoutes(pages)):
        routes += [Route(f"/{it.__name__}", it) for it in group.reads]
        routes += [Route(f"/{it.__name__}", it, methods=["POST"]) for it in group.writes]
    handlers = dict.fromkeys((JudgeError, ValidationError), _refused)
    return Starlette(routes=routes, exception_handlers=handlers, max_body_size=MAX_BODY_BYTES)


class Server:
    """It listens as soon as it is made, so `link` can be opened at once."""

    def __init__(self, labelling: Labelling, jobs: BackgroundJobs, start: Start, port: int) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {port}: {error.strerror}. Give another --port."
            ) from None
        # Without this, each reply on a kept connection waits 40 ms for the browser's acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(32)
        self.link = f"http://127.0.0.1:{port}/?token={token}"
        pages = Pages(labelling, jobs, RubricEditor(labelling, jobs, start), token)
        config = uvicorn.Config(
            Guard(_application(pages), port, token, pages.policy),
            loop="asyncio",
            ws="none",
            lifespan="off",
            access_log=False,  # it would hold the token
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        self._server, self._jobs = uvicorn.Server(config), jobs

    def run(self) -> None:
        try:
            self._server.run([self._socket])
        finally:
            self._jobs.close()

    def stop(self) -> None:
        self._server.should_exit = True
