"""The base class and field types of what users write by hand: rubrics, cases and suites."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from judge.common.errors import InputError, suggest
from judge.common.validation import explain

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    items = value if isinstance(value, list | tuple | set | frozenset) else [value]
    if any(item is None for item in items):
        raise ValueError(f"{'it' if value is None else 'an item'} is blank. Give it a value, or remove it.")
    return items


class _OrOne:
    """Tells editors that one item is accepted in place of a list."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        many = handler(schema)
        return {"anyOf": [many, many["items"]]}


OneOrMany = Annotated[list[T], BeforeValidator(_as_list), _OrOne()]
Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]


class Spec(BaseModel):
    """A frozen model whose error for a misspelt key suggests the right key."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True)

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise InputError(f"{type(self).__name__}: {explain(error)}") from None

    # Keeps pydantic from calling it on nested values, whose errors would lose their place.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            known = cls.__pydantic_fields__
            for key in data:
                if key not in known:
                    # Between braces, YAML takes the words after a comma for a key with no value.
                    cut = " " in str(key) and data[key] is None
                    hint = "Quote text that holds a comma." if cut else suggest(str(key), known)
                    raise ValueError(f"unknown key {key!r}. {hint}")
        return data
