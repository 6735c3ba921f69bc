"""A simulated user, as a scenario describes it."""

from typing import Annotated, Any

from pydantic import Field, PlainSerializer, WithJsonSchema

from judge.core.expectations import Words
from judge.core.spec import Spec

MAX_TURNS = 200

ModelChoice = Annotated[
    Any,
    PlainSerializer(lambda model: getattr(model, "name", model)),
    WithJsonSchema({"type": ["string", "null"]}),
]
"""A model's name, or a model object. A report keeps only the name."""


class User(Spec):
    """A model that writes the user's side of a conversation."""

    goal: Words
    """What the user wants, and anything else about how to go about it."""
    persona: str | None = None
    """Who the user is, and how they write."""
    facts: dict[str, Any] | list[str] | str = Field(default_factory=dict)
    """What the user knows, and says only when asked."""
    max_turns: int = Field(default=10, ge=1, le=MAX_TURNS)
    """The most messages that the user sends, scripted ones included."""
    model: ModelChoice = None
    """Replaces the suite's `user_model`."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Sent to the model, such as `temperature`."""
