"""Finds a rubric by its name or its path, and reads the file."""

import os
from collections.abc import Container
from pathlib import Path
from typing import Any

from judge.common.errors import InputError, suggest
from judge.common.shipped import shipped
from judge.loading.handwritten import of_this_format, read_text, read_yaml
from judge.loading.metric_names import known_as

TEXT_SUFFIXES = (".txt", ".md")
FILE_SUFFIXES = (".yaml", ".yml", *TEXT_SUFFIXES)


def built_in_rubrics() -> dict[str, Path]:
    return shipped("rubrics", ".yaml")


def find_rubric(name_or_path: str | Path) -> Path:
    built_in = built_in_rubrics()
    path = built_in.get(str(name_or_path).lower(), Path(name_or_path))
    if os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on text too long for a name)
        return path
    if path.suffix.lower() in FILE_SUFFIXES:
        raise InputError(f"There is no rubric file {path}.")
    hint = known_as(path.name) or (
        "For rubric text use --rubric-text." if " " in str(path) else suggest(path.name, built_in)
    )
    raise InputError(f"There is no rubric named {str(name_or_path)!r}. {hint}")


def read_rubric(path: Path, known_keys: Container[str]) -> Any:
    """The rubric's fields, not yet validated. Its default name is that of the file."""
    is_text = path.suffix.lower() in TEXT_SUFFIXES
    data = of_this_format({"text": read_text(path).strip()} if is_text else read_yaml(path), path)
    if not isinstance(data, dict):
        return data
    # A key left blank, such as `examples:`, is a key left out.
    given = {key: value for key, value in data.items() if value is not None or key not in known_keys}
    return {"name": path.stem, **given}


def names_a_rubric(text: str) -> bool:
    """Whether the text is only the name of a built-in rubric, or the path of a rubric file."""
    is_path = text.lower().endswith(FILE_SUFFIXES) and (" " not in text or os.path.isfile(text))  # noqa: PTH113
    return is_path or text.lower() in built_in_rubrics()
