"""The part of a case and a run that a judge may read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, takewhile
from typing import Any

from judge.common.digest import digest
from judge.common.messages import Said, said_in, spoken
from judge.common.pictures import may_hold_picture, named, picture_name
from judge.common.text import as_text
from judge.core.case import Case, Task
from judge.core.run import UNFINISHED, Run
from judge.evidence.task import as_messages, input_text, task_of, turn_text

_LISTS = ("context", "reference", "steps", "log", "chat")


@dataclass(frozen=True, slots=True)
class Evidence:
    """Every field is text. A missing field is empty, except `steps` and `log`, which are then None."""

    input: str
    output: str
    reference: list[str]
    context: list[str]
    steps: list[str] | None = None
    log: list[str] | None = None
    case: Case = field(default_factory=Case, compare=False, repr=False)
    """The `case` and the `run` are kept for a judge that hands the row to other judges."""
    run: Run = field(default_factory=Run, compare=False, repr=False)
    chat: list[str] = field(default_factory=list)
    """The turns between the input and the answer, when the agent spoke more than once."""
    drawn: list[str] = field(default_factory=list)
    """The names of the pictures that came as parts of the answer."""
    pictures: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The URL of each picture, by the name that replaces it in the texts."""

    @classmethod
    def of(cls, case: Case, run: Run, needs: Sequence[str] = ()) -> "Evidence":
        """If the judge `needs` a context and there is none, the results of tool calls are used."""
        task = case.input if run.turns is None else _before_the_last_reply(run)
        context = passages(case.context if run.context is None else run.context)
        if "context" in needs and (not context or run.turns):
            context += tool_results(run)
        return cls(
            input=input_text(task),
            output=run.output,
            reference=passages(case.reference),
            context=context,
            steps=run.steps and [as_text(step.model_dump(exclude_none=True)) for step in run.steps],  # type: ignore[arg-type]
            log=run.log and [as_text(entry) for entry in run.log],  # type: ignore[arg-type]
            case=case,
            run=run,
            **(_from_chat(task, run) if run.messages or isinstance(task, list) else {}),
        )

    @property
    def policy(self) -> list[str]:
        """The case's policy, or else its context, or else the system prompt that opens the chat."""
        chat = self.run.messages or (
            as_messages(self.case.input) if isinstance(self.case.input, list) else []
        )
        prompts = takewhile(lambda it: it.role in ("system", "developer"), map(said_in, chat))
        return (
            passages(self.case.policy) or passages(self.case.context) or passages([it.text for it in prompts])
        )

    def has(self, field: str) -> bool:
        """The results of tool calls count as a log, since they too record what happened."""
        if field == "messages":
            return bool(self.run.messages) or isinstance(self.case.input, list)
        if field == "context":
            return bool(self.context or tool_results(self.run))
        value = getattr(self, field)
        if field == "log" and value is None:
            return any(step.result is not None or step.error for step in self.run.steps or ())
        return value is not None if field in ("steps", "log") else bool(value)

    def with_pictures_named(self) -> "Evidence":
        """A copy with each base64 picture replaced by a name. `pictures` keeps those that are named."""
        given = {name: texts for name in _LISTS if (texts := getattr(self, name))}
        all_texts = chain([self.input, self.output], *given.values())
        if not (self.pictures or self.drawn or any(map(may_hold_picture, all_texts))):
            return self
        found = dict(self.pictures)
        lists: dict[str, Any] = {name: [named(it, found) for it in texts] for name, texts in given.items()}
        task = named(self.input, found)
        output = named(self.output, found)
        output = "\n".join(filter(None, [output, *(f"[{it}]" for it in self.drawn if it not in output)]))
        whole = "".join([task, output, *(text for texts in lists.values() for text in texts)])
        pictures = {name: url for name, url in found.items() if name in whole}
        return replace(self, input=task, output=output, pictures=pictures, **lists)


def tool_results(run: Run) -> list[str]:
    """The results as text. Arguments are left out: the agent wrote them, so they prove nothing."""
    answered = [(step.name, step.error if step.result is None else step.result) for step in run.steps or ()]
    texts = [(name, as_text(result)) for name, result in answered if result is not None]
    return list(
        dict.fromkeys(f"{name}: {text}" for name, text in texts if text.strip() and text != UNFINISHED)
    )


def _from_chat(task: Task | None, run: Run) -> dict[str, Any]:
    """The fields of Evidence that only a chat has."""
    asked = as_messages(task) if isinstance(task, list) else []
    chat = turns_after(task, run)
    urls = [url for turn in [*map(said_in, asked), *chat] for url in turn.pictures]
    between, drawn = _around_the_answer(chat, run.output)
    return {
        "chat": [f"{turn.role}: {turn_text(turn)}" for turn in between],
        "drawn": list(map(picture_name, drawn)),
        "pictures": {picture_name(url): url for url in urls},
    }


def _before_the_last_reply(run: Run) -> Task | None:
    """A live conversation is judged as the same chat would be if it were recorded."""
    messages = run.messages or []
    replies = [
        at for at, it in enumerate(map(said_in, messages)) if it[:2] == ("assistant", run.output.strip())
    ]
    return task_of(messages[: replies[-1]] if replies else messages)


def _around_the_answer(chat: list[Said], output: str) -> tuple[list[Said], list[str]]:
    """The turns that a judge would otherwise miss, and the pictures that belong to the answer."""
    if not chat:
        return [], []
    final = max((at for at, turn in enumerate(chat) if turn.role == "assistant"), default=-1)
    answering = takewhile(lambda turn: turn.role == "assistant", reversed(chat[: final + 1]))
    drawn = [url for turn in reversed(list(answering)) for url in turn.pictures]
    others = [turn for at, turn in enumerate(chat) if at != final or turn.text != output.strip()]
    missed = any(turn.role == "assistant" or turn.pictures for turn in others)
    return others if missed else [], drawn


def turns_after(given: object, run: Run) -> list[Said]:
    """The user's and the assistant's turns in the run's chat, less those that repeat the `given` input."""
    if not run.messages:
        return []
    old = spoken([{"content": given}] if isinstance(given, str) else given)
    chat = spoken(run.messages)
    same = next((at for at, (a, b) in enumerate(zip(old, chat, strict=False)) if a != b), len(old))
    if same and chat[len(old) - 1 : len(old)] == old[-1:]:  # reading may have changed a turn in between
        same = len(old)
    # An agent may return only the end of the chat that it was given.
    kept = next((len(old) - at for at in range(len(old)) if old[at:] == chat[: len(old) - at]), 0)
    return chat[max(same, kept) :]


def passages(value: str | list[str] | None) -> list[str]:
    return [text for text in ([value] if isinstance(value, str) else value or []) if text.strip()]


def row_key(evidence: Evidence) -> str:
    """A digest of what a judge reads of a row. The row's file, id and label do not change it."""
    read = [evidence.input, evidence.output, evidence.reference, evidence.context]
    return digest([*read, evidence.steps, evidence.log], 12)
