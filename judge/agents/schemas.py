"""JSON schemas in the form that providers accept."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel, RootModel

from judge.common.errors import InputError
from judge.models.replies import parse

Schema = dict[str, Any]

_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_NESTED = (
    *("items", "prefixItems", "contains", "additionalProperties", "propertyNames"),
    *("anyOf", "oneOf", "allOf", "not", "if", "then", "else"),
)


class ReplySchema:
    """What a Worker's reply must fit: a pydantic model class, or a JSON schema."""

    def __init__(self, given: type[BaseModel] | Schema) -> None:
        self._given = given
        if isinstance(given, type) and issubclass(given, BaseModel):
            self.name, schema = given.__name__, given.model_json_schema()
        elif isinstance(given, dict):
            self._validator = _validator(given)
            self.name, schema = given.get("title", "object"), given
        else:
            raise InputError(
                f"response_schema must be a pydantic model class or a JSON schema, not {given!r:.60}."
            )
        self.schema = {"title": self.name} | with_bare_refs(schema)
        # Providers' strict modes want every field required and no others.
        for part in _parts(self.schema):
            if "properties" in part:
                required = dict.fromkeys([*part["properties"], *part.get("required", ())])
                part |= {"required": list(required), "additionalProperties": False}

    def read(self, text: str) -> tuple[str, Any]:
        """The reply as JSON text and as data. It raises ValueError if the reply does not fit."""
        if not isinstance(self._given, dict):
            model = parse(self._given, text)
            return model.model_dump_json(by_alias=True), model
        value = parse(RootModel[Any], text)
        if error := next(self._validator.iter_errors(value.root), None):
            raise ValueError(f"{error.json_path}: {error.message:.200}.")
        return value.model_dump_json(), value.root


def with_bare_refs(schema: Schema) -> Schema:
    """A copy in which no `$ref` has other keywords beside it, which OpenAI and Gemini refuse."""
    result = deepcopy(schema)

    def expand(part: Schema, inside: frozenset[str]) -> None:
        while "$ref" in part and len(part) > 1:
            ref = part.pop("$ref")
            if ref in inside:  # a recursive type cannot be written out
                part["anyOf"] = [{"$ref": ref}]
            else:
                inside |= {ref}
                part |= deepcopy(_target(schema, ref)) | part
        for child in _children(part):
            expand(child, inside)

    expand(result, frozenset("#"))
    return result


def _children(schema: Schema) -> list[Schema]:
    found = [child for keyword in _BY_NAME for child in schema.get(keyword, {}).values()]
    for value in map(schema.get, _NESTED):
        found += value if isinstance(value, list) else [value]
    return [child for child in found if isinstance(child, dict)]


def _parts(schema: Schema) -> Iterator[Schema]:
    yield schema
    for child in _children(schema):
        yield from _parts(child)


def _target(schema: Schema, ref: str) -> Schema:
    start, *path = unquote(ref).split("/")
    found: Any = schema if start == "#" else None
    for name in path:
        within = dict(enumerate(found)) if isinstance(found, list) else found
        key = int(name) if isinstance(found, list) and name.isdecimal() else name
        found = within.get(key) if isinstance(within, dict) else None
    if not isinstance(found, dict):
        raise InputError(f"The schema refers to {ref!r}, which is not in it. Put that schema under $defs.")
    return found


def _validator(schema: Schema) -> Any:
    from jsonschema import Draft202012Validator, SchemaError  # type: ignore[import-untyped]
    from jsonschema.validators import validator_for  # type: ignore[import-untyped]

    kind = validator_for(schema, default=Draft202012Validator)
    try:
        kind.check_schema(schema)
    except SchemaError as error:
        raise InputError(f"response_schema is not a valid JSON schema: {error.message:.200}.") from None
    if not schema.keys() & {"type", "$ref", "enum", "const", *_BY_NAME, *_NESTED}:
        raise InputError('response_schema describes nothing. Give {"type": "object", "properties": {...}}.')
    for part in _parts(schema):
        if "$ref" in part:
            _target(schema, part["$ref"])
    return kind(schema)
