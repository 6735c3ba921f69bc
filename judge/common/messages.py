"""The text and the pictures in OpenAI-style chat messages."""

from typing import Any, NamedTuple


class Said(NamedTuple):
    """What one message says."""

    role: str
    text: str
    pictures: tuple[str, ...] = ()


def said_in(message: dict[str, Any]) -> Said:
    content = message.get("content") or ""
    if isinstance(content, str):
        return Said(message.get("role", "user"), content.strip())
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    text = "\n".join(it for it in texts if isinstance(it, str)).strip()
    return Said(message.get("role", "user"), text, tuple(filter(None, map(picture_url, parts))))


def picture_url(part: Any) -> str | None:
    picture = part.get("image_url") if isinstance(part, dict) else None
    url = picture.get("url") if isinstance(picture, dict) else picture
    return url if isinstance(url, str) else None


def user_messages(messages: list[dict[str, Any]]) -> list[Any]:
    """The content of each user message that is not blank: its text, or its parts if it has a picture."""
    said = [(message, said_in(message)) for message in messages if message.get("role") == "user"]
    return [message["content"] if it.pictures else it.text for message, it in said if it.text or it.pictures]


def spoken(messages: object) -> list[Said]:
    turns = map(said_in, messages if isinstance(messages, list) else [])
    return [turn for turn in turns if turn.role in ("user", "assistant") and (turn.text or turn.pictures)]
