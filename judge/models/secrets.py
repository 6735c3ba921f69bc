"""Keeping credentials out of everything that is shown or stored."""

import os
import re
from collections.abc import Iterable
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from judge.core.errors import InputError

_SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_URL_SECRETS = re.compile(r"(?<=://)[^/\s]*@|\?[\w.-]+=[^\s'\"]*")
# Shorter values are placeholders and flags, and blanking them would garble the message.
_SHORTEST = 6
_LONGEST_MESSAGE = 500


def checked_url(url: str) -> SplitResult:
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        # The value is not repeated: it may be a key given in the wrong place.
        raise InputError("The API base must be an http or https URL, such as http://localhost:8000/v1.")
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions"), fragment="")


def checked_key(key: str | None) -> str | None:
    key = (key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("The API key holds a line break or a character that no key has. Copy it again.")
    return key or None


def public_url(url: SplitResult) -> str:
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"


def secrets_in(url: SplitResult) -> list[str]:
    login = [part for part in (url.username, url.password) if part]
    return [*login, *map(unquote, login), *(value for _, value in parse_qsl(url.query))]


def scrubbed(text: str, secrets: Iterable[str]) -> str:
    """One short line, without the given secrets, those of the environment, or those inside a URL."""
    from_environment = (value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name))
    for secret in sorted({*secrets, *from_environment}, key=len, reverse=True):
        if len(secret) >= _SHORTEST:
            text = text.replace(secret, "***")
    line = " ".join(_URL_SECRETS.sub("", text[: 4 * _LONGEST_MESSAGE]).split())
    return line if len(line) <= _LONGEST_MESSAGE else f"{line[:_LONGEST_MESSAGE]}..."
