"""What a server's error means for the row and for the job, whichever route it came by."""

import json
import re
import ssl
import time
from abc import abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from math import isfinite

from judge.core.errors import FatalError
from judge.core.verdict import Cause
from judge.models.seam import CallFailed

Failure = CallFailed | FatalError

# Providers agree on statuses far less than on words. Errors that quote the request do so after these.
_HEAD = 400
_TOO_LONG = re.compile(
    r"context.(length|window|size)|(prompt|input) is too long|request too large|"
    r"exceeds the maximum number of tokens|maximum (model|prompt) length",
    re.IGNORECASE,
)
_BLOCKED = re.compile(r"content.(policy|filter|management)|safety system|\bflagged\b", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit.balance|billing_hard_limit", re.IGNORECASE)
_BAD_KEY = re.compile(r"(invalid|incorrect).api.key|api.key.(not valid|invalid)", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|(invalid|unknown|not a valid) model\b", re.IGNORECASE)


class Trouble(Exception):
    """What a route ran into. Its `words` may hold a key, so they are not in `args`."""

    def __init__(self, words: str) -> None:
        super().__init__()
        self.words = words

    @abstractmethod
    def failure(self, where: str, words: str) -> Failure:
        """What to raise, given the words made safe to show."""


class NotSetUp(Trouble):
    """Nothing was sent, for want of a key, an address or a package."""

    def failure(self, where: str, words: str) -> Failure:
        return FatalError(f"Cannot call {where} until it is set up. {words}")


class HttpError(Trouble):
    """An error status, with the server's own words."""

    def __init__(self, status: int, body: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(_words(body))
        self.status = status
        self.retry_after = retry_after(headers or {})

    @property
    def blames_request(self) -> bool:
        """Whether the same prompt might be taken with other settings."""
        about_prompt = self._says(_TOO_LONG) or self._says(_BLOCKED)
        return self.status in (400, 403, 422) and not about_prompt

    def position(self, pattern: str) -> int | None:
        found = re.search(rf"\b(?:{pattern})\b", self.words[:_HEAD], re.IGNORECASE)
        return found.start() if found else None

    def failure(self, where: str, words: str) -> Failure:
        status, said = self.status, f"HTTP {self.status}: {words}"
        if status >= 500 or status in (408, 409):
            waited = status in (408, 504)
            cause: Cause = "timeout" if waited else "provider"
            return CallFailed(cause, said, retry=True, retry_after=self.retry_after, maybe_billed=waited)
        if status == 402 or self._says(_NO_CREDIT):
            return FatalError(f"The quota or credit for {where} is used up. Add some, then run again. {said}")
        if status == 413 or self._says(_TOO_LONG):
            return CallFailed("too_long", f"The prompt is too long for the model. {said}")
        if status == 429:
            return CallFailed("rate_limit", said, retry=True, retry_after=self.retry_after)
        if self._says(_BLOCKED):
            return CallFailed("refused", f"The provider blocked the prompt. {said}")
        if status in (401, 403, 407) or self._says(_BAD_KEY):
            return FatalError(f"Access to {where} was refused. Check the API key. {said}")
        if status in (404, 405) or status < 400 or self._says(_NO_MODEL):
            return FatalError(
                f"Could not find {where}. Check the model's name and the API base, "
                f"which often ends in /v1. {said}"
            )
        return CallFailed("provider", said)

    def _says(self, pattern: re.Pattern[str]) -> bool:
        return pattern.search(self.words, 0, _HEAD) is not None


class NoReply(Trouble):
    """The connection failed, or what came back is not a chat reply."""

    def __init__(self, error: BaseException, *, sent: bool) -> None:
        super().__init__(str(error) or type(error).__name__)
        self.untrusted = isinstance(error, ssl.SSLCertVerificationError)
        self.timed_out = isinstance(error, TimeoutError)
        self.sent = sent

    def failure(self, where: str, words: str) -> Failure:
        if self.untrusted:
            return FatalError(
                f"The certificate of {where} is not trusted. For a private authority, "
                f"set SSL_CERT_FILE to its certificate. {words}"
            )
        problem = f"No usable reply from {where}" if self.sent else f"Could not connect to {where}"
        message = f"{problem}: {words}"
        return CallFailed(
            "timeout" if self.timed_out else "provider", message, retry=True, maybe_billed=self.sent
        )


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The wait that a server asks for, in seconds. It may give milliseconds, seconds or a date."""
    readings: tuple[Callable[[], float], ...] = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    )
    for read in readings:
        with suppress(KeyError, ValueError, OverflowError):
            if isfinite(seconds := read()):
                return max(seconds, 0.0)
    return None


def _words(body: str) -> str:
    """The message of a JSON error, after its codes. Any other body is taken as it is."""
    try:
        error = json.loads(body)
        error = error.get("error", error)
        if isinstance(error, str):
            return error
        codes = (error.get(part) for part in ("type", "code", "param"))
        named = ", ".join(dict.fromkeys(code for code in codes if code and isinstance(code, str)))
        return f"({named}) {error['message']}" if named else str(error["message"])
    except (ValueError, AttributeError, KeyError, RecursionError):
        return body
