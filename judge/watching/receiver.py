"""Receives traces as OTLP over HTTP. A request is answered once its spans are in the store."""

import hmac
import re
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web
from yarl import URL

from judge.common.errors import FatalError, InputError
from judge.files.formats import MAX_ROW_CHARS
from judge.reader.pieces import PARSE_ERRORS, json_of
from judge.reader.tracing.span import Span, have_trace_ids
from judge.reader.tracing.span_formats import otel_spans, protobuf_spans
from judge.watching.address import Address, is_loopback
from judge.watching.inbox import Inbox
from judge.watching.state import Counts

RETRY_SECONDS = 2
_PROTOBUF, _JSON = "application/x-protobuf", "application/json"


class Receiver:
    def __init__(
        self, inbox: Inbox, counts: Counts, token: str | None, status: Callable[[], dict[str, Any]]
    ) -> None:
        self._inbox, self._counts, self._token, self._status = inbox, counts, token, status

    @asynccontextmanager
    async def listening(self, address: Address) -> AsyncIterator[str]:
        """Gives the URL that it listens on."""
        # The limit holds for a body after it is decompressed.
        app = web.Application(client_max_size=MAX_ROW_CHARS)
        app.add_routes([web.post("/v1/traces", self._traces), web.get("/status", self._report)])
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, *address).start()
            except OSError as error:
                raise InputError(
                    f"Cannot listen on port {address.port}: {error.strerror}. Give another."
                ) from None
            yield str(URL.build(scheme="http", host=address.host, port=runner.addresses[0][1]))
        finally:
            await runner.cleanup()

    def _check_sender(self, request: web.Request) -> None:
        if self._token:
            given = request.headers.get("Authorization", "").encode(errors="replace")
            if not hmac.compare_digest(given, f"Bearer {self._token}".encode()):
                raise web.HTTPUnauthorized(text="Give the header `Authorization: Bearer TOKEN`.")
        elif not is_loopback(re.sub(r":\d+$", "", request.host).strip("[]")):
            # A web page can point a name of its own at this machine.
            raise web.HTTPForbidden(text="With no token, use the address 127.0.0.1 or localhost.")

    async def _report(self, request: web.Request) -> web.Response:
        self._check_sender(request)
        return web.json_response(self._status())

    async def _traces(self, request: web.Request) -> web.Response:
        self._check_sender(request)
        if request.content_type not in (_PROTOBUF, _JSON):
            raise web.HTTPUnsupportedMediaType(text=f"Send {_PROTOBUF} or {_JSON}.")
        if self._inbox.full:
            self._counts.refused_requests += 1
            raise _retry_later("Too many traces are waiting.")
        try:
            spans = _spans(await request.read(), request.content_type)
        except web.HTTPRequestEntityTooLarge:
            self._inbox.skip("a request", f"it is over the limit of {MAX_ROW_CHARS:,} bytes.")
            raise
        except (*PARSE_ERRORS, web.RequestPayloadError):
            self._inbox.skip("a request", "it is not an OTLP export of traces.")
            raise web.HTTPBadRequest(text="This is not an OTLP export of traces.") from None
        self._inbox.add_spans(spans)
        try:
            self._inbox.save(time.time())
        except FatalError:
            raise _retry_later("The store cannot be written.") from None
        return web.Response(
            body=b"{}" if request.content_type == _JSON else b"", content_type=request.content_type
        )


def _retry_later(why: str) -> web.HTTPException:
    """OTLP's senders keep the spans, and try again."""
    return web.HTTPServiceUnavailable(text=why, headers={"Retry-After": str(RETRY_SECONDS)})


def _spans(body: bytes, content_type: str) -> list[Span]:
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    if content_type == _JSON:
        export = json_of(body)
        spans = [] if export == {} else otel_spans(export)
    else:
        try:
            spans = list(protobuf_spans(ExportTraceServiceRequest.FromString(body)))
        except DecodeError as error:
            raise ValueError(error) from None
    if spans is None or not have_trace_ids(spans):
        raise ValueError("no spans with trace ids")
    return spans
