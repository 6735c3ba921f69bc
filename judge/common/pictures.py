"""Finds encoded pictures in text, and replaces each with a short name."""

import re
from hashlib import sha256

_B64 = "[A-Za-z0-9+/_-]"
_DATA = rf"(?:{_B64}{{76}}\r?\n|{_B64}{{64}}\r?\n)*+{_B64}*+={{0,2}}"
_FIRST_BYTES = {"iVBORw0KGgo": "png", "/9j/": "jpeg", "R0lGOD": "gif"}
_PICTURE = re.compile(
    # Data that ends in dots is an example of the form.
    rf"(?i:data:image/(?!svg)(?P<kind>[\w.+-]{{1,30}})(?:;[\w.=-]{{1,60}}){{0,3}};base64,)"
    rf"(?={_B64}{{12}})(?P<data>(?>{_DATA}))(?!\.\.\.|\u2026)"
    rf"|(?<![A-Za-z0-9+])(?P<start>{'|'.join(_FIRST_BYTES)})(?={_B64}{{1000}}){_DATA}"
)
_OTHER_FILE = re.compile(rf"data:([\w.+/-]{{1,100}})(?:;[\w.=-]{{1,60}}){{0,3}};base64,({_DATA})")
MAX_ENCODED_CHARS = 2000
"""A longer data URL that is no picture is not sent to a judge."""


def picture_name(url: str) -> str:
    return f"picture-{sha256(url.encode(errors='replace')).hexdigest()[:16]}"


def may_hold_picture(text: str) -> bool:
    """A quick test that lets nearly all text skip the slow search."""
    return "64," in text or any(map(text.__contains__, _FIRST_BYTES))


def named(text: str, pictures: dict[str, str]) -> str:
    """The text with a name in place of each encoded picture, whose URL is added to `pictures`."""

    def name(found: re.Match[str]) -> str:
        kind = (found["kind"] or _FIRST_BYTES[found["start"]]).lower().replace("jpg", "jpeg")
        url = f"data:image/{kind};base64,{''.join((found['data'] or found[0]).split())}"
        pictures[picture_name(url)] = url
        return f"[{picture_name(url)}]"

    return _PICTURE.sub(name, text)


def encoded_file(text: str) -> str | None:
    """The media type of a long data URL in the text."""
    if len(text) <= MAX_ENCODED_CHARS:
        return None
    return next((it[1] for it in _OTHER_FILE.finditer(text) if len(it[2]) > MAX_ENCODED_CHARS), None)
