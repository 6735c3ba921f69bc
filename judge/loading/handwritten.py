"""The files that users write by hand (rubrics, suites, judges): safe YAML of limited size."""

from pathlib import Path
from typing import Any

import yaml

from judge.common.errors import InputError

MAX_FILE_BYTES = 5_000_000
MAX_DEPTH = 50
MAX_VALUES = 500_000
MAX_EXPANDED_CHARS = 50_000_000
_PLAIN_TAGS = ("str", "int", "float", "bool", "null", "seq", "map", "merge")
_PASTING_FIXES = {
    "\t": "Indent with spaces, not tabs.",
    "\xa0": "Replace the no-break spaces with plain ones.",
    "```": "Remove the Markdown fence (```).",
}


class _TextLoader(yaml.composer.Composer, yaml.CSafeLoader):
    """Keeps plain values as typed, so `No`, `007` and `15.00` stay that text until a field asks for more.

    libyaml parses, since PyYAML's own parser rejects `{question: Why?}`. PyYAML composes, since deep
    nesting would overflow the C stack.
    """

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if not tag.endswith((":timestamp", ":value"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        yaml.composer.Composer.__init__(self)

    def as_typed(self, node: yaml.ScalarNode) -> Any:
        """A number or a boolean only when it prints back as it was typed."""
        try:
            value = yaml.SafeLoader.yaml_constructors[node.tag](self, node)
        except (ValueError, KeyError, IndexError):
            return node.value
        return value if str(value).lower() == node.value.lower() else node.value


for _kind in ("bool", "int", "float"):
    _TextLoader.add_constructor(f"tag:yaml.org,2002:{_kind}", _TextLoader.as_typed)


def read_text(path: Path) -> str:
    """The text of a hand-written file."""
    if "\0" in str(path):
        raise InputError(f"{str(path)!r} is not a file's name. Remove the null character.")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def of_this_format(data: Any, origin: object) -> Any:
    """Refuses a later release's file for its `format`, before any of its new keys."""
    if not isinstance(data, dict):
        return data
    if data.get("format") not in (None, 1, "1"):
        raise InputError(f"{origin} has format {data['format']}, not 1. Upgrade judge to read it.")
    return {**data, "format": 1}


def parse_yaml(text: str, origin: str) -> Any:
    try:
        loader = _TextLoader(text)
        root = loader.get_single_node()
        if root is None:
            return None
        _check_nodes(root, origin)
        return loader.construct_document(root)
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{origin}{line}: {error.problem}. {_syntax_fix(error, text)}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{origin} is not valid YAML: {error}") from None
    except RecursionError:
        raise InputError(f"{origin} is nested over {MAX_DEPTH} levels deep. Flatten it.") from None


def _syntax_fix(error: yaml.MarkedYAMLError, text: str) -> str:
    if "nesting" in str(error.problem):
        return f"The limit is {MAX_DEPTH} levels. Flatten it."
    # A bad line is often noticed only on the next one.
    end = error.problem_mark.line + 1 if error.problem_mark else 0
    nearby = "\n".join(text.split("\n")[max(end - 2, 0) : end])
    fixes = (fix for sign, fix in _PASTING_FIXES.items() if sign in nearby)
    return next(fixes, "Check the indentation, and quote text that holds ': ' or '#'.")


def _check_nodes(root: yaml.Node, origin: str) -> None:
    """Runs before anything is built, and counts as expanded: a few aliases can expand to billions."""
    pending, values, size = [(root, 1)], 1, 0
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise InputError(f"{origin} is nested over {MAX_DEPTH} levels deep. Flatten it.")
        if (tag := node.tag.removeprefix("tag:yaml.org,2002:")) not in _PLAIN_TAGS:
            raise InputError(
                f"{origin}, line {node.start_mark.line + 1}: the tag {tag!r} is not allowed. "
                "Remove it, or quote text that starts with '!'."
            )
        if isinstance(node, yaml.ScalarNode) and (size := size + len(node.value)) > MAX_EXPANDED_CHARS:
            raise InputError(
                f"{origin} holds over {MAX_EXPANDED_CHARS:,} characters once its aliases (*name) are "
                "filled in. Split it."
            )
        children = node.value if isinstance(node, yaml.SequenceNode) else []
        if isinstance(node, yaml.MappingNode):
            _check_keys(node, origin)
            children = [child for pair in node.value for child in pair]
        if (values := values + len(children)) > MAX_VALUES:
            raise InputError(f"{origin} holds over {MAX_VALUES:,} values. Split it.")
        pending += [(child, depth + 1) for child in children]


def _check_keys(mapping: yaml.MappingNode, origin: str) -> None:
    seen = set()
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                line = key.start_mark.line + 1
                raise InputError(f"{origin}, line {line}: the key {key.value!r} is given twice. Remove one.")
            seen.add(key.value)


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_text(path), str(path))


class _BlockDumper(yaml.CSafeDumper):
    """Writes text of several lines as a block, which is how people edit it."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)


_BlockDumper.add_representer(str, _BlockDumper.represent_str)


def dump_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_BlockDumper, sort_keys=False, allow_unicode=True, width=100)
