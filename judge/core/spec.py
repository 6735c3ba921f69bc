"""What users write by hand (rubrics, cases, suites): strict models and the YAML that holds them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from judge.core.errors import InputError, suggest

MAX_FILE_BYTES = 5_000_000
MAX_DEPTH = 50
MAX_VALUES = 500_000

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple | set | frozenset) else [value]


OneOrMany = Annotated[list[T], BeforeValidator(_as_list)]
Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]


class Spec(BaseModel):
    """A frozen model that answers a misspelt key with the right one."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            known = cls.__pydantic_fields__
            for key in data:
                if key not in known:
                    raise ValueError(f"unknown key {key!r}. {suggest(str(key), known)}")
        return data


class _TextLoader(yaml.SafeLoader):
    """Keeps plain values as typed, so `No`, `007` and `15.00` stay that text until a field asks for more."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if not tag.endswith((":timestamp", ":value"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {key.value!r} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)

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
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def parse_yaml(text: str, origin: str) -> Any:
    try:
        data = yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{origin}{line}: {error.problem}. Check the indentation, and quote text that holds ': ' or '#'."
        ) from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{origin} is not valid YAML: {error}") from None
    except RecursionError:
        raise InputError(f"{origin} is nested over {MAX_DEPTH} levels deep. Flatten it.") from None
    _check_size(data, origin)
    return data


def _check_size(data: Any, origin: str) -> None:
    """Counts values as they would be expanded, since a few aliases can stand for billions."""
    pending = [(data, 1)]
    for _ in range(MAX_VALUES):
        if not pending:
            return
        value, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise InputError(f"{origin} is nested over {MAX_DEPTH} levels deep. Flatten it.")
        if isinstance(value, dict | list):
            pending += [(item, depth + 1) for item in (value.values() if isinstance(value, dict) else value)]
    raise InputError(f"{origin} holds over {MAX_VALUES:,} values. Split it.")


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_text(path), str(path))


def validated(model: type[M], data: Any, origin: str) -> M:
    """`data` as `model`, or an error that names `origin` and each bad key."""
    if not isinstance(data, dict):
        keys = ", ".join(list(model.model_fields)[:6])
        raise InputError(f"{origin} must hold lines of `key: value`, with keys such as {keys}.")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{origin}: {explain(error)}") from None


def explain(error: ValidationError) -> str:
    """pydantic's errors as plain lines, with list items counted from 1."""
    lines = []
    for detail in error.errors(include_url=False)[:5]:
        message = detail["msg"].removeprefix("Value error, ")
        place = _place(detail["loc"])
        lines.append(f"{place}: {message}" if place else message)
    return "\n".join(dict.fromkeys(lines))


def _place(location: Sequence[int | str]) -> str:
    # A union adds the names of its types to the path, and they mean nothing to a user.
    parts = [
        f"item {part + 1}" if isinstance(part, int) else part
        for part in location
        if isinstance(part, int) or (part.isidentifier() and part not in ("str", "int", "float", "bool"))
    ]
    return " > ".join(parts)
