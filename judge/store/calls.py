"""The record of each model call, which is also the cache."""

import json
import time
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, TypeAdapter

from judge.common.digest import digest
from judge.common.json_text import json_bytes
from judge.core.run import Message, Usage
from judge.store.database import Store


class Attempt(BaseModel, ser_json_inf_nan="constants"):
    """One request to the model: its raw reply, if one came, and what was wrong, if anything."""

    reply: dict[str, Any] | None = None
    error: str | None = None
    usage: Usage = Usage()
    cost_usd: float | None = 0.0


class SavedCall(BaseModel, defer_build=True):
    key: str
    model: str
    messages: list[Message]
    attempts: list[Attempt]


_ATTEMPTS = TypeAdapter(list[Attempt])


def save_call(
    store: Store, key: str, model: str, messages: list[Message], attempts: list[Attempt], valid: bool
) -> None:
    """A valid reply is never replaced by a failure."""
    prompt = None
    if messages and messages[0].get("role") == "system" and isinstance(messages[0]["content"], str):
        # Every row of a job has the same system message, so it is kept once.
        prompt, message = _prompt(messages[0]["content"])
        store.write_once("INSERT OR IGNORE INTO prompts VALUES (?, ?)", prompt, message)
        messages = messages[1:]
    store.write(
        "INSERT INTO calls VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (key)"
        " DO UPDATE SET created = ?2, attempts = ?6, valid = ?7 WHERE ?7 OR NOT valid",
        *(key, time.time(), model, prompt, json_bytes(messages).decode()),
        json_bytes(attempts).decode(),
        valid,
    )


@lru_cache(maxsize=64)
def _prompt(content: str) -> tuple[str, str]:
    return digest(content), json.dumps({"role": "system", "content": content})


def saved_attempts(store: Store, key: str) -> list[Attempt] | None:
    """The attempts of a call whose last one got a valid reply."""
    row = store.query("SELECT attempts FROM calls WHERE key = ? AND valid", key).fetchone()
    return _ATTEMPTS.validate_python(json.loads(row[0])) if row else None


def read_call(store: Store, key: str) -> SavedCall | None:
    row = store.query(
        "SELECT model, message, messages, attempts FROM calls LEFT JOIN prompts ON prompt = id WHERE key = ?",
        key,
    ).fetchone()
    if row is None:
        return None
    model, system, messages, attempts = row
    first = [json.loads(system)] if system else []
    return SavedCall(
        key=key, model=model, messages=first + json.loads(messages), attempts=json.loads(attempts)
    )
