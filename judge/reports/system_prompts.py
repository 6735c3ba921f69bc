"""The agent's prompt, as the messages of its runs show it."""

from collections import Counter
from collections.abc import Iterable, Mapping

from judge.common.text import as_text
from judge.core.result import Result


def system_prompt(result: Result) -> str | None:
    chat = result.run.messages or (result.case.input if isinstance(result.case.input, list) else [])
    texts = [_text(it.get("content")) for it in chat if it.get("role") in ("system", "developer")]
    return "\n\n".join(texts) if texts else None


def _text(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(as_text(it.get("text", it) if isinstance(it, dict) else it) for it in content)
    return as_text(content)


def commonest(prompts: Iterable[str | None]) -> str | None:
    return next((text for text, _ in Counter(filter(None, prompts)).most_common(1)), None)


def changed_prompt(
    old: Mapping[str, str], new: Mapping[str, str], joined: Mapping[str, str]
) -> tuple[str | None, str | None]:
    """The old prompt and the new, given each report's by row.

    A prompt may hold a row's own facts, so a row is compared with itself where both reports have it.
    """
    pairs = Counter((old[was], new[now]) for now, was in joined.items() if was in old and now in new)
    if not pairs:
        return commonest(old.values()), commonest(new.values())
    return max(pairs, key=lambda pair: (pair[0] != pair[1], pairs[pair]))
