"""One value of a row: finding it, and reading it as a number, a list or plain JSON."""

import ast
import json
import math
import re
import unicodedata
import warnings
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

from judge.common.errors import InputError
from judge.common.formatted import FormattedCell
from judge.loading.handwritten import MAX_DEPTH

TOO_DEEP = f"it is nested over {MAX_DEPTH} levels deep. Flatten it."

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|(?:[,\s']\d{3})+)(?:\.\d*)?")
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_NUMPY_LIST = re.compile(rf"\[{_QUOTED}(?:\s+{_QUOTED})++\]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Leading apostrophes match too, so that text which already starts with one survives a round trip.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


def cell(values: Mapping[str, Any], column: str) -> Any:
    """A column's value, or the one at a dotted path such as `reply.choices.0.text`. None when absent."""
    if column in values:
        return values[column]
    path = column.split(".")
    for split in range(len(path) - 1, 0, -1):
        if (head := ".".join(path[:split])) in values:
            return at_path(values[head], ".".join(path[split:]))
    return None


def at_path(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = structure(value)
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and re.fullmatch(r"-?\d{1,9}", key):
            value = value[int(key)] if -len(value) <= int(key) < len(value) else None
        else:
            return None
    return value


def blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def number(value: Any) -> float | None:
    """A label or a score as a number, with a decimal point or comma. None when blank."""
    if isinstance(value, FormattedCell):
        return float(value.value)
    if blank(value) or (isinstance(value, float) and math.isnan(value)):
        return None
    text = str(int(value) if isinstance(value, bool) else value).strip().replace("\N{MINUS SIGN}", "-")
    if _NUMBER.fullmatch(text) and math.isfinite(result := float(text.replace(",", "."))):
        return result
    raise InputError(f"{text[:40]!r} is not a number.")


def amount(value: Any) -> Any:
    """An expected number, in any form that an answer may use: `1,200`, `$15.50`, `15%`, `(20)`."""
    if not isinstance(value, str):
        return value
    text = "".join(c for c in value if unicodedata.category(c) != "Sc").strip().removesuffix("%").strip()
    text = re.sub(r"^\((.*)\)$", r"-\1", re.sub("^[\N{MINUS SIGN}\N{EN DASH}]", "-", text))
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[,\s']", "", text)
    if not _NUMBER.fullmatch(text):
        if isinstance(value, FormattedCell) and not _is_date_or_boolean(value):
            return value.value  # its format adds a unit, as in `12 kg`
        raise InputError(f"{value[:40]!r} is not a number. Write one such as 1200.5 or 1,200.5.")
    if "," in text:
        raise InputError(
            f"the comma in {value[:40]!r} does not set off thousands. Write decimals with a point."
        )
    return float(text)


def _is_date_or_boolean(value: FormattedCell) -> bool:
    from openpyxl.styles.numbers import is_date_format

    return isinstance(value.value, bool) or is_date_format(value.number_format)


def structure(value: Any) -> Any:
    """The list or object in a cell's text, as JSON or as pandas writes it; else the value itself."""
    if not isinstance(value, str) or (text := value.strip())[:1] + text[-1:] not in ("[]", "{}"):
        return value
    try:
        return json_value(json.loads(text))
    except InputError:
        raise
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except ValueError:
        pass
    if _NUMPY_LIST.fullmatch(text):  # it has no commas, so Python would join its items into one
        text = f"[{','.join(re.findall(_QUOTED, text))}]"
    try:
        with warnings.catch_warnings(action="ignore"):
            found = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return value
    return json_value(found) if isinstance(found, list | dict) else value


def json_value(value: Any, depth: int = 0) -> Any:
    """Any Python, numpy or pandas value as one that JSON can hold. What is missing becomes None."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None if math.isnan(value) else str(value)
    if depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    if isinstance(value, Mapping):
        return {str(key): json_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_value(item, depth + 1) for item in value]
    if isinstance(value, set | frozenset):
        return json_value(sorted(value, key=str), depth)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:  # a picture or a sound
            return b64encode(value).decode()
    if hasattr(value, "new_messages"):  # pydantic-ai's result of a run
        return json_value(value.new_messages(), depth + 1)
    if is_dataclass(value) and not isinstance(value, type) and not hasattr(value, "model_dump"):
        return json_value({field.name: getattr(value, field.name) for field in fields(value)}, depth)
    if type(value).__name__ in ("NAType", "NaTType", "datetime64", "timedelta64", "longdouble"):
        return None if str(value) in ("<NA>", "NaT", "nan") else str(value)
    for method in ("tolist", "isoformat", "model_dump"):
        if hasattr(value, method):
            return json_value(getattr(value, method)(), depth + 1)
    return json_value(value.value, depth + 1) if isinstance(value, Enum) else str(value)


def encodable(value: Any) -> Any:
    """The value with lone surrogates replaced, since no tokenizer, database or provider takes them."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", value)
    if isinstance(value, list):
        return [encodable(item) for item in value]
    if isinstance(value, dict):
        return {encodable(key): encodable(item) for key, item in value.items()}
    return value


def escape_formula(text: str) -> str:
    """The text, with an apostrophe in front if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape_formula(text: str) -> str:
    """The inverse of `escape_formula`."""
    return text[1:] if text[:1] == "'" and escape_formula(text[1:]) == text else text
