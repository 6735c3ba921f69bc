"""Calls an OpenAI-compatible server with aiohttp, which takes far less CPU than litellm."""

import json
import os
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Any
from urllib.parse import SplitResult

from pydantic import ValidationError

from judge.common.errors import FatalError
from judge.common.json_text import json_bytes
from judge.models.base import CallFailed, Request, Send
from judge.models.chat_model import ChatModel, Mode, Post, SchemaPrompt, schema_name
from judge.models.completion import Completion
from judge.models.failures import HttpError, NoReply
from judge.models.secrets import checked_key

if TYPE_CHECKING:
    from aiohttp import ClientResponse, ClientSession

MAX_RESPONSE_BYTES = 32 * 2**20
_JSON = "application/json"

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Direct(ChatModel):
    """`openai/NAME` at an API base: vLLM, Ollama, llama.cpp or a gateway. It never imports litellm."""

    _url: SplitResult

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Send]:
        import aiohttp

        self._find_keys()
        headers = {}
        # A login in the URL takes the same header as a key.
        if not self._url.username and (key := self._key or checked_key(os.environ.get("OPENAI_API_KEY"))):
            headers["Authorization"] = f"Bearer {key}"
        # The dispatcher sets the concurrency and the timeout. `trust_env` would read files on every call.
        async with aiohttp.ClientSession(
            headers=headers,
            proxy=_proxy_for(self._url),
            connector=aiohttp.TCPConnector(limit=0, ssl=_trusted(self._url)),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
        ) as session:
            yield partial(self._send, self._poster(session))

    def _modes(self, request: Request) -> tuple[Mode, ...]:
        return ("json_schema", "prompt")

    def _schema_prompt(self, schema: dict[str, Any], mode: Mode) -> SchemaPrompt:
        if mode == "prompt":
            return SchemaPrompt(
                instruction=f"Reply with one JSON object that fits this schema:\n{_encode(schema)}"
            )
        named = {"name": schema_name(schema), "schema": schema, "strict": True}
        return SchemaPrompt({"response_format": {"type": "json_schema", "json_schema": named}})

    def _poster(self, session: "ClientSession") -> Post:
        import aiohttp
        from yarl import URL

        url = URL(self._url._replace(path=f"{self._url.path}/chat/completions").geturl())
        model = self.name.removeprefix("openai/")

        async def post(body: dict[str, Any]) -> Completion:
            # These two mean what they do on the litellm route.
            headers, extra = body.pop("extra_headers", None), body.pop("extra_body", {})
            data = aiohttp.BytesPayload(json_bytes({"model": model, **body, **extra}), content_type=_JSON)
            try:
                async with session.post(url, data=data, headers=headers, allow_redirects=False) as response:
                    payload = await _read(response)
            except aiohttp.ClientHttpProxyError as error:
                raise HttpError(error.status, f"The proxy said: {error.message}") from None
            except (aiohttp.ClientError, OSError) as error:
                raise NoReply(error, sent=not isinstance(error, aiohttp.ClientConnectorError)) from None
            if response.status >= 300:
                words = response.headers.get("Location") or payload.decode(errors="replace")
                raise HttpError(response.status, words, response.headers)
            try:
                return Completion.model_validate_json(payload)
            except ValidationError:
                unread = ValueError(f"not a chat completion: {payload.decode(errors='replace')}")
                raise NoReply(unread, sent=True) from None

        return post


async def _read(response: "ClientResponse") -> bytes:
    payload = bytearray()
    while chunk := await response.content.readany():
        payload += chunk
        if len(payload) > MAX_RESPONSE_BYTES:
            message = f"The server's reply is over the limit of {MAX_RESPONSE_BYTES // 2**20} MB."
            raise CallFailed("provider", message, maybe_billed=True)
    return bytes(payload)


def _proxy_for(url: SplitResult) -> str | None:
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.netloc.rpartition("@")[2]):
        return None
    if proxy.startswith("socks"):
        raise FatalError("SOCKS proxies are not supported. Use an HTTP proxy, or list the host in NO_PROXY.")
    return proxy if "://" in proxy else f"http://{proxy}"


def _trusted(url: SplitResult) -> ssl.SSLContext | bool:
    if url.scheme != "https":
        return True
    names = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
    file = next((os.environ[name] for name in names if os.environ.get(name)), None)
    try:
        return _context(file, os.environ.get("SSL_CERT_DIR") or None)
    except OSError as error:
        raise FatalError(f"Could not read the certificates in {file}: {error.strerror}.") from None


@cache
def _context(file: str | None, folder: str | None) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=file, capath=folder)
