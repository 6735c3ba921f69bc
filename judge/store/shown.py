"""The rows that a report has shown as disagreements, and which can no longer serve as an unseen test."""

from collections.abc import Iterable

from judge.store.database import Store


def record_shown(store: Store, keys: Iterable[str]) -> None:
    """`keys` come from `row_key`, so a row is known again in another file."""
    store.write_now([("INSERT OR IGNORE INTO shown VALUES (?)", [(key,) for key in keys])])


def shown_keys(store: Store) -> set[str]:
    return {key for (key,) in store.query("SELECT key FROM shown")}
