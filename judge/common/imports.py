"""Python objects that a file names as `module:name`."""

import importlib
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, ValidationInfo

from judge.common.errors import InputError, suggest


def load_object(reference: str, folder: Path | None = None) -> Any:
    """Imports `module:name`. A module in `folder` wins over any other, even one already imported."""
    module_name, _, name = reference.partition(":")
    module_name = module_name.strip().removesuffix(".py")
    if not module_name or not name:
        raise InputError(f"{reference!r} must have the form module:name, such as shop:helper.")
    if folder is not None:
        _prefer(folder.resolve(), module_name.partition(".")[0])
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        absent = isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}.")
        where = f"in {folder.resolve()} or " if folder else ""
        problem = f"there is no such module {where}on Python's path" if absent else _described(error)
        raise InputError(f"Cannot import {module_name!r}: {problem}.") from error
    try:
        return reduce(getattr, name.strip().split("."), module)
    except AttributeError:
        public = [it for it in vars(module) if not it.startswith("_")]
        raise InputError(f"{module_name} has no {name!r}. {suggest(name, public)}") from None


def _prefer(folder: Path, package: str) -> None:
    # The working folder too, as `python -m` would have it: a suite in evals/ names the app above it.
    for place in (str(Path.cwd()), str(folder)):
        if place not in sys.path or (place == str(folder) and sys.path[0] != place):
            sys.path.insert(0, place)
    importlib.invalidate_caches()
    beside = [folder / f"{package}.py", folder / package / "__init__.py"]
    loaded = getattr(sys.modules.get(package), "__file__", None)
    if loaded and Path(loaded).resolve() not in beside and any(path.exists() for path in beside):
        if package in sys.stdlib_module_names or package == "judge":
            raise InputError(f"The name {package!r} is taken by a module that is in use. Rename your file.")
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]


def _described(error: Exception) -> str:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    file = trace.tb_frame.f_code.co_filename if trace else "<"
    place = f" ({Path(file).name}, line {trace.tb_lineno})" if trace and not file.startswith("<") else ""
    return f"{type(error).__name__}: {error}{place}"


def name_of(target: Any) -> str:
    if isinstance(target, str):
        return target
    named = target if hasattr(target, "__qualname__") else getattr(target, "func", type(target))
    return f"{getattr(named, '__module__', '')}:{getattr(named, '__qualname__', repr(named))}"


def _function(value: Any, info: ValidationInfo) -> Any:
    # Only a file that is being loaded to be run has a folder. A stored report must never import anything.
    if isinstance(value, str) and info.context and "folder" in info.context:
        value = load_object(value, info.context["folder"])
    if not (callable(value) or (isinstance(value, str) and not info.context)):
        raise ValueError(f"{value!r} is not a function, or the module:name of one.")
    return value


Function = Annotated[
    Callable[..., Any] | str, PlainValidator(_function, json_schema_input_type=str), PlainSerializer(name_of)
]
"""A callable. A file gives its `module:name`, and a report keeps only that."""


def callable_of(function: Function) -> Callable[..., Any]:
    return load_object(function) if isinstance(function, str) else function
