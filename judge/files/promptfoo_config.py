"""The tests of a promptfoo configuration, each with what its `defaultTest` adds."""

from typing import Any

from judge.common.errors import InputError
from judge.files.fields import field_of
from judge.reader.pieces import listed

SCHEME = "file://"


def is_config(data: Any) -> bool:
    if not isinstance(data, dict) or "agent" in data:
        return False
    return "defaultTest" in data or ("tests" in data and not data.keys().isdisjoint(("prompts", "providers")))


def tests_in(config: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """Refuses a configuration that would be read only in part, since a test left out cannot fail."""
    default, tests = config.get("defaultTest") or {}, listed(config.get("tests"))
    if config.get("scenarios"):
        raise InputError(f"{name}: promptfoo's `scenarios` are not read. Write each one out under `tests`.")
    for test in (default, *tests):
        if elsewhere := _reference_in(test):
            raise InputError(
                f"{name} refers to {elsewhere!r:.100}, which is not read. Write its content into the "
                "configuration, or use `judge score` on promptfoo's results file."
            )
    return [_with_defaults(test, default) for test in tests]


def _reference_in(test: Any) -> Any:
    """The file, generator or `$ref` that takes the place of the test or of one of its parts."""
    if not isinstance(test, dict):
        return test or "an empty test"
    parts = (test.get("vars"), test.get("options"))
    variables = parts[0] if isinstance(parts[0], dict) else {}
    used = (value for name, value in variables.items() if field_of(str(name)))
    return (
        test.get("$ref")
        or test.get("path")
        or next((it for it in parts if not isinstance(it, dict | None)), None)
        or next((it for it in used if isinstance(it, str) and it.startswith(SCHEME)), None)
    )


def _with_defaults(test: dict[str, Any], default: dict[str, Any]) -> dict[str, Any]:
    merged = {
        key: (default.get(key) or {}) | (test.get(key) or {})
        for key in ("vars", "options")
        if default.get(key) or test.get(key)
    }
    opts_out = (test.get("options") or {}).get("disableDefaultAsserts") is True
    shared = None if opts_out else default.get("assert")
    return test | merged | {"assert": [*listed(shared), *listed(test.get("assert"))]}
