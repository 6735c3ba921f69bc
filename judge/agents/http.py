"""An agent behind an HTTP endpoint."""

import json
import os
import re
import ssl
from functools import cache
from typing import Any, Self
from urllib.parse import quote, urlsplit

from pydantic import Field, model_validator

from judge.agents.http_reply import read_response
from judge.agents.session import Session, current_session
from judge.common.errors import FatalError, InputError, suggest
from judge.common.messages import said_in
from judge.common.text import as_text
from judge.core.case import Task
from judge.core.run import Run
from judge.core.spec import Spec
from judge.evidence.task import as_messages
from judge.files.cells import at_path
from judge.models.direct import MAX_RESPONSE_BYTES
from judge.models.secrets import keys_among, keys_in, masked, scrubbed, spellings

_SLOTS = ("messages", "input", "session")
_SLOT = re.compile(r"\$\{(?P<variable>\w+)\}|\{(?P<slot>\w+)\}")


class HttpAgent(Spec):
    """POSTs JSON to `url` once a turn. A request is never sent again, since the agent may have acted on it.

    In `url`, `headers` and `body`, `{messages}` is the chat so far, `{input}` the user's last message,
    `{session}` the conversation's id, and `${NAME}` an environment variable.
    """

    url: str
    headers: dict[str, str] = Field(default_factory=dict)
    body: dict[str, Any] = Field(default_factory=lambda: {"messages": "{messages}"})
    reply: str | None = None
    """The dotted path of the reply in the response, such as `data.text`. The usual ones need none."""
    steps: str | None = None
    """The path of this turn's tool calls."""
    log: str | None = None
    """The path of this turn's log."""
    session: str | None = None
    """The path of an id that the server gives out. `{session}` is then that id, and at first null."""

    def __init__(self, url: str | None = None, **fields: Any) -> None:
        super().__init__(**fields, **({} if url is None else {"url": url}))

    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        if not re.match(r"https?://[^/\s]|\$\{", self.url):
            raise ValueError("the `url` must start with http:// or https://, and name a host.")
        for name in filter(None, (it["slot"] for it in self._placeholders())):
            if name not in _SLOTS:
                raise ValueError(f"unknown placeholder {{{name}}}. {suggest(name, _SLOTS)}")
        if not {"messages", "input"} & {it["slot"] for it in self._placeholders()}:
            raise ValueError('the `body` must send the user\'s words. Put "{input}" or "{messages}" in it.')
        return self

    def _placeholders(self) -> list[re.Match[str]]:
        return list(_SLOT.finditer(json.dumps([self.url, self.headers, self.body], default=str)))

    def _variables(self) -> dict[str, str]:
        names = [it["variable"] for it in self._placeholders() if it["variable"]]
        if unset := [name for name in names if not os.environ.get(name, "").strip()]:
            raise InputError(f"The agent needs the environment variable {unset[0]}, which is not set.")
        return {name: os.environ[name].strip() for name in names}

    def _keys(self) -> list[str]:
        variables = self._variables()
        headers = _filled(self.headers, dict.fromkeys(_SLOTS, ""), variables)
        url = urlsplit(_filled(self.url, dict.fromkeys(_SLOTS, ""), variables))
        return spellings([*keys_among(variables), *keys_among(headers), *keys_in(url, "")])

    def __str__(self) -> str:
        """Its URL without keys. A suite calls this first, so an unset variable is reported at once."""
        return masked(scrubbed(self.url, ()), self._keys())

    def __repr__(self) -> str:
        return f"HttpAgent({scrubbed(self.url, ())!r})"

    async def __call__(self, input: Task, env: Any = None) -> Run:
        """An environment is not sent. It may still reset the server before a run, and read its log."""
        session, messages = current_session(), as_messages(input)
        slots = {
            "messages": messages,
            "input": input if isinstance(input, dict) else said_in(messages[-1]).text,
            "session": session.state.get("id") if self.session else session.id,
        }
        status, kind, text = await self._post(slots, session)
        text = masked(text, self._keys())
        if status in (401, 407):
            raise FatalError(
                f"Access to the agent at {self} was refused (HTTP {status}). Check its `headers`."
            )
        if status >= 300:
            return Run(status="error", error=f"HTTP {status} from {self}: {scrubbed(text, ())}".rstrip(": "))
        run, value = read_response(text, kind, self.reply, self.steps, self.log)
        if self.session:
            given = at_path(value, self.session)
            if given is None and "id" not in session.state:
                return run.model_copy(
                    update={"unread": [f"The response has no session at {self.session!r}."]}
                )
            session.state["id"] = session.state["id"] if given is None else given
        return run

    async def _post(self, slots: dict[str, Any], session: Session) -> tuple[int, str, str]:
        """The status, the media type and the text. Cookies last for one conversation."""
        import httpx

        variables = self._variables()
        in_url = {name: quote(str(value or ""), safe="") for name, value in slots.items()}
        in_headers = {name: str(value or "") for name, value in slots.items()}
        headers = httpx.Headers({"X-Session-Id": session.id, "Content-Type": "application/json"})
        cookies, payload = session.state.get("cookies"), bytearray()
        try:
            headers.update(_filled(self.headers, in_headers, variables))
            body = json.dumps(_filled(self.body, slots, variables), default=str)
            url = _filled(self.url, in_url, variables)
            # The suite's `timeout` is the limit.
            async with (
                httpx.AsyncClient(verify=_ssl_context(), timeout=None, cookies=cookies) as client,
                client.stream("POST", url, content=body, headers=headers) as response,
            ):
                async for chunk in response.aiter_bytes():
                    payload += chunk
                    if len(payload) > MAX_RESPONSE_BYTES:
                        raise ValueError(f"the response is over {MAX_RESPONSE_BYTES // 2**20} MB")
                session.state["cookies"] = client.cookies
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            problem = scrubbed(str(error) or type(error).__name__, self._keys())
            raise ConnectionError(f"no reply from {self}: {problem}") from None
        kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        return response.status_code, kind, payload.decode(response.encoding or "utf-8", errors="replace")


def _filled(template: Any, slots: dict[str, Any], variables: dict[str, str]) -> Any:
    """In one pass, so that braces in a user's message stay text. A lone placeholder keeps its type."""
    if isinstance(template, dict):
        return {key: _filled(item, slots, variables) for key, item in template.items()}
    if isinstance(template, list):
        return [_filled(item, slots, variables) for item in template]
    if not isinstance(template, str):
        return template

    def value(found: re.Match[str]) -> Any:
        return slots[found["slot"]] if found["slot"] else variables[found["variable"]]

    if whole := _SLOT.fullmatch(template):
        return value(whole)
    return _SLOT.sub(lambda found: as_text(value(found) or ""), template)


@cache
def _ssl_context() -> ssl.SSLContext:
    """Loading the certificates takes longer than a request does."""
    import httpx

    return httpx.create_ssl_context()
