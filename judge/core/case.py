"""What must happen, written before the run."""

from judge.core.run import Message
from judge.core.spec import OneOrMany, Share, Spec


class Case(Spec):
    """A task and what is expected of the answer."""

    name: str = ""
    input: str | list[Message] | None = None
    reference: str | list[str] | None = None
    context: str | list[str] | None = None
    group: str | None = None
    contains: OneOrMany[str] = []
    min_score: Share | None = None
