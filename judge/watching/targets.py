"""Where alarms and scores are sent: a webhook, OpenTelemetry events, Phoenix and Langfuse."""

import os
import re
import time
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from pydantic import BaseModel
from pydantic_core import to_json
from yarl import URL

from judge.common.digest import digest
from judge.common.errors import InputError
from judge.common.text import one_line
from judge.core.result import Result
from judge.files.write import check_destination
from judge.watching.options import WatchOptions

if TYPE_CHECKING:
    from aiohttp import ClientSession

Payload = dict[str, Any]
MAX_REASON = 4000
_CONTENT_REFUSED = (400, 413, 422)


class NotSent(Exception):
    """Its message never holds an address or a key. A webhook's address is itself a secret."""

    def __init__(self, message: str, status: int = 0, body: str = "") -> None:
        super().__init__(message)
        self.status, self.body = status, body

    @property
    def is_final(self) -> bool:
        """The same content would be refused again."""
        return self.status in _CONTENT_REFUSED


class Score(BaseModel, frozen=True):
    id: str
    """The same whenever this span is scored under this name, so that sending it again changes nothing."""
    trace: str
    span: str | None
    name: str
    value: float | None
    label: str
    reason: str
    error: str | None = None
    by_model: bool


def scores_of(result: Result, trace: str, span: str | None) -> Iterator[Score]:
    """One for each judge, and one for the checks. What has no score has no value, and is never a 0."""

    def score(name: str, value: float | None, passed: bool | None, reason: str, **more: Any) -> Score:
        label = "unscored" if passed is None else "pass" if passed else "fail"
        place = {"id": digest([trace, span, name]), "trace": trace, "span": span}
        return Score(
            **place, name=name, value=value, label=label, reason=one_line(reason, MAX_REASON), **more
        )

    for name, verdict in result.verdicts.items():
        known = verdict.score is not None or verdict.passed or bool(verdict.missed)
        passed = verdict.passed if known else None
        yield score(name, verdict.score, passed, verdict.reason, error=verdict.error, by_model=True)
    if result.marks or not result.verdicts:
        marks = result.marks.values()
        held: bool | None = True
        if False in marks or result.status == "incomplete":
            held = False
        elif None in marks or not marks:
            held = None
        of_judges = tuple(f"{name}: " for name in result.verdicts)
        why = "; ".join(it for it in result.failures if not it.startswith(of_judges))
        yield score("checks", None if held is None else float(held), held, why, by_model=False)


class Target:
    name: str
    batch = 1
    """How many payloads one request takes."""
    at_once = 1

    def __init__(self, url: str, path: str = "", headers: dict[str, str] | None = None) -> None:
        try:
            self._url = URL(url)
        except ValueError:
            self._url = URL()
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise InputError(f"--{self.name} must be an address that starts with http:// or https://.")
        if path and not self._url.path.rstrip("/").endswith(path):
            self._url = self._url / path.lstrip("/")
        self._headers = {"Content-Type": "application/json", **(headers or {})}
        if any(re.search(r"[\x00-\x1f]", text) for pair in self._headers.items() for text in pair):
            raise InputError(f"A key or header for --{self.name} holds a line break. Remove it.")

    def payload(self, score: Score) -> Payload | None:
        """None for a score that it does not take."""
        return None

    async def send(self, session: "ClientSession", payloads: list[Payload]) -> list[int]:
        """Returns the indexes of those to try again later, or raises NotSent."""
        await self._post(session, payloads[0])
        return []

    async def _post(self, session: "ClientSession", body: Any, **query: str) -> None:
        from aiohttp import ClientError

        url = self._url.update_query(query) if query else self._url
        try:
            # A redirect could take the keys to another host.
            async with session.post(
                url, data=to_json(body), headers=self._headers, allow_redirects=False
            ) as reply:
                text = (await reply.content.read(65536)).decode(errors="replace")
        except (ClientError, TimeoutError, ValueError) as error:
            raise NotSent(f"no reply came ({type(error).__name__})") from None
        if reply.status >= 300:
            raise NotSent(f"it answered {reply.status}", reply.status, text)


class Webhook(Target):
    name = "webhook"

    @staticmethod
    def message(lines: list[str], alarm: Payload) -> Payload:
        """As Slack takes it. Rows' text must not become a mention, a link or a preview there."""
        text = "\n".join(lines).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False, "alarm": alarm}


class Events(Target):
    """OTLP log records, to a collector or appended to a file."""

    name, batch = "events", 200

    def __init__(self, where: str | Path) -> None:
        self._file = None if re.match(r"\w+://", str(where)) else Path(where).expanduser()
        if self._file:
            check_destination(self._file)
            return
        given = os.environ.get("OTEL_EXPORTER_OTLP_LOGS_HEADERS") or os.environ.get(
            "OTEL_EXPORTER_OTLP_HEADERS"
        )
        pairs = (pair.partition("=") for pair in (given or "").split(",") if "=" in pair)
        super().__init__(
            str(where), "/v1/logs", {key.strip(): unquote(value.strip()) for key, _, value in pairs}
        )

    def payload(self, score: Score) -> Payload:
        texts = {
            "gen_ai.evaluation.name": score.name,
            "gen_ai.evaluation.score.label": score.label,
            "gen_ai.evaluation.explanation": score.reason,
            "error.type": score.error,
            "log.record.uid": score.id,
        }
        ids = {"traceId": score.trace.replace("-", ""), "spanId": score.span or ""}
        sizes = {"traceId": 32, "spanId": 16}
        valid = {key: id for key, id in ids.items() if re.fullmatch(f"[0-9a-f]{{{sizes[key]}}}", id)}
        texts |= {"judge.trace_id": None if "traceId" in valid else score.trace}
        attributes = [{"key": key, "value": {"stringValue": text}} for key, text in texts.items() if text]
        numbers = [{"key": "gen_ai.evaluation.score.value", "value": {"doubleValue": score.value}}]
        return {
            "eventName": "gen_ai.evaluation.result",
            "timeUnixNano": str(time.time_ns()),
            **valid,
            "attributes": attributes if score.value is None else [*attributes, *numbers],
        }

    async def send(self, session: "ClientSession", payloads: list[Payload]) -> list[int]:
        resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "judge"}}]}
        scopes = [{"scope": {"name": "judge"}, "logRecords": payloads}]
        export = {"resourceLogs": [{"resource": resource, "scopeLogs": scopes}]}
        if self._file is None:
            await self._post(session, export)
            return []
        try:
            with self._file.open("ab") as file:
                file.write(to_json(export) + b"\n")
        except OSError as error:
            raise NotSent(f"the file cannot be written ({error.strerror})") from None
        return []


class Phoenix(Target):
    name, batch = "phoenix", 100

    def __init__(self, url: str) -> None:
        key = os.environ.get("PHOENIX_API_KEY", "").strip()
        super().__init__(url, "/v1/span_annotations", {"Authorization": f"Bearer {key}"} if key else {})

    def payload(self, score: Score) -> Payload | None:
        if score.span is None:
            return None
        return {
            "span_id": score.span,
            "name": score.name,
            "annotator_kind": "LLM" if score.by_model else "CODE",
            "result": {"label": score.label, "score": score.value, "explanation": score.reason or None},
            "identifier": "judge",
        }

    async def send(self, session: "ClientSession", payloads: list[Payload]) -> list[int]:
        """Phoenix refuses a whole batch if it lacks one of the spans, which may still be on its way."""
        try:
            await self._post(session, {"data": payloads}, sync="true")
        except NotSent as refusal:
            unknown = [at for at, it in enumerate(payloads) if it["span_id"] in refusal.body]
            if refusal.status != 404 or not unknown:
                raise
            if rest := [it for at, it in enumerate(payloads) if at not in unknown]:
                await self._post(session, {"data": rest}, sync="true")
            return unknown
        return []


class Langfuse(Target):
    name, at_once = "langfuse", 8

    def __init__(self, url: str) -> None:
        keys = [os.environ.get(f"LANGFUSE_{kind}_KEY", "").strip() for kind in ("PUBLIC", "SECRET")]
        if not all(keys):
            raise InputError("--langfuse needs keys. Set LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.")
        basic = b64encode(":".join(keys).encode()).decode()
        super().__init__(url, "/api/public/scores", {"Authorization": f"Basic {basic}"})

    def payload(self, score: Score) -> Payload | None:
        if score.value is None:
            return None
        return {
            "id": score.id,
            "traceId": score.trace,
            **({"observationId": score.span} if score.span else {}),
            "name": score.name,
            "value": score.value,
            "dataType": "NUMERIC",
            "comment": score.reason,
            "metadata": {"result": score.label},
        }


def targets_of(options: WatchOptions) -> list[Target]:
    given: dict[str, Any] = dict(options)
    return [kind(given[kind.name]) for kind in (Webhook, Events, Phoenix, Langfuse) if given.get(kind.name)]
