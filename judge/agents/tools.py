"""A plain typed function as a tool."""

import inspect
import re
from collections.abc import Callable
from contextlib import closing
from contextvars import copy_context
from functools import partial
from typing import Any, get_type_hints

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from judge.agents.schemas import with_bare_refs
from judge.agents.threads import AgentThread
from judge.common.errors import InputError
from judge.common.validation import explain

_ENVIRONMENT_NAMES = ("env", "self")


class BadCall(Exception):
    """A call that reached no tool. Its message is for the model."""


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class Tool:
    """A parameter called `env`, or the `self` of an unbound method, takes the run's environment."""

    def __init__(self, function: Callable[..., Any]) -> None:
        from docstring_parser import parse

        source = function.func if isinstance(function, partial) else function
        self.name = str(getattr(source, "__name__", ""))
        if not callable(function) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", self.name):
            raise InputError(
                f"{function!r} cannot be a tool. Give a function made with `def`, whose name has at most 64 "
                "ASCII letters, digits and underscores."
            )
        self.function = function
        # The model must not be able to change an argument that a partial has fixed, such as the customer.
        fixed = function.keywords if isinstance(function, partial) else {}
        try:
            self._signature = inspect.signature(function)
            parameters = [p for p in self._signature.parameters.values() if p.name not in fixed]
            self._hidden = [p for p in parameters if p.name in _ENVIRONMENT_NAMES]
            self._arguments = _validator(source, [p for p in parameters if p not in self._hidden])
            schema = self._arguments.json_schema(schema_generator=_Untitled)
        except (NameError, ValueError, PydanticUserError) as error:
            why = str(error).splitlines()[0].partition(". ")[0]
            raise InputError(
                f"The parameters of the tool {self.name} cannot be shown to a model: {why}. Give each a name "
                "and a type that pydantic knows; one called `env` takes the run's environment."
            ) from None
        doc = parse(inspect.getdoc(source) or "")
        for described in doc.params:
            if described.description and described.arg_name in schema["properties"]:
                schema["properties"][described.arg_name].setdefault("description", described.description)
        self.schema = function_schema(self.name, (doc.description or "").strip(), with_bare_refs(schema))
        self.needs_environment = any(p.default is p.empty for p in self._hidden)

    def validated(self, arguments: str) -> dict[str, Any]:
        """The function's arguments, from the JSON that a model wrote."""
        try:
            return self._arguments.validate_json(arguments.strip() or "{}")
        except ValidationError as error:
            raise BadCall("Invalid arguments: " + explain(error).replace("\n", "; ")) from None

    async def call(self, arguments: dict[str, Any], env: Any) -> Any:
        given = arguments | {p.name: p.default if env is None else env for p in self._hidden}
        by_position = [p.name for p in self._signature.parameters.values() if p.kind is p.POSITIONAL_ONLY]
        # Decorators of methods often look for `self` by position.
        if not by_position and "self" in given:
            by_position = ["self"]
        leading = [given.pop(name) for name in by_position]
        return await _called(partial(self.function, *leading, **given))


def function_schema(name: str, description: str, parameters: Any) -> dict[str, Any]:
    """A tool in OpenAI's form."""
    about = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": about}


async def _called(function: Callable[[], Any]) -> Any:
    """A sync tool gets a daemon thread: it holds up no other run, and if it hangs, the program can exit."""
    if inspect.iscoroutinefunction(function):
        return await function()
    with closing(AgentThread()) as thread:
        result = await thread.call(copy_context(), function)
    return await result if inspect.isawaitable(result) else result


def _validator(source: Any, parameters: list[inspect.Parameter]) -> TypeAdapter[dict[str, Any]]:
    """pydantic validates a call by making it, so it gets a stub that returns its arguments."""
    if starred := [p.name for p in parameters if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]:
        raise ValueError(f"{starred[0]} takes any number of values")

    stub: Any = lambda **arguments: arguments  # noqa: E731
    stub.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    stub.__annotations__ = {p.name: p.annotation for p in parameters if p.annotation is not p.empty}
    namespace = getattr(inspect.unwrap(source), "__globals__", {})
    stub.__annotations__ = get_type_hints(stub, namespace, include_extras=True)
    return TypeAdapter(stub)
