"""A Run from the spans of one trace."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from judge.common.messages import said_in
from judge.common.text import as_text
from judge.core.run import Message, Run, Step, Usage
from judge.evidence.task import task_of
from judge.reader.chat import MAX_UNREAD, is_chat, read_chat, read_new, read_step, unfinished
from judge.reader.inline_tags import without_reasoning
from judge.reader.libraries import OUTPUT_TOOL, langgraph, paused
from judge.reader.message_parser import is_message
from judge.reader.pieces import UnreadError, field, listed, text_of
from judge.reader.rag_results import answer_and_context, answer_in, retrieved_ids
from judge.reader.tracing.conventions import Operation, without_wrapping
from judge.reader.tracing.span import Span
from judge.reader.tracing.span_formats import otel_spans

NO_REPLY = "The spans hold no reply. Turn on the capture of message content in the instrumentation."
BLANK_REPLY = (
    "The reply in the spans is blank. If the user got one, check that the instrumentation captures it."
)
_TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name")
_QUESTIONS = ("input", "question", "query", "prompt", "message", "user_input", "user_message", "text")


class Traced(NamedTuple):
    input: str | list[Message] | None
    run: Run
    subject: Span
    """The span that the reply is from, which a score is about."""


def read(value: Any) -> Run | None:
    """The SDK's finished spans, or an OTLP JSON export or its spans. None for any other value."""
    found = [otel_spans(item) for item in (value if isinstance(value, list | tuple) else [value])]
    if all(spans is None for spans in found):
        return None
    return read_trace(span for spans in found for span in spans or ()).run


def read_trace(spans: Iterable[Span]) -> Traced:
    every = [Operation(span) for span in sorted(spans, key=lambda span: span.start)]
    if not any(it.kind for it in every):
        raise UnreadError(
            "no span has gen_ai.operation.name or openinference.span.kind, which those conventions require."
        )
    by_id = {it.span.id: it for it in every}
    agents, models = _agents(every, by_id), _models(every, by_id)
    last = [max(group, key=_end_order) for group in (agents, models) if group]
    chat = last[-1].whole_chat() if last else Run()
    said, subject = _first_reply(last, chat)
    outermost = [it for it in every if it.span.parent not in by_id and not it.kind]
    error = next((it.error for it in (*(last[:1] if said else last), *outermost) if it.error), None)
    if not error and said is None:
        asked = last and last[-1].asks_for_a_tool()
        error = "The spans end with a tool call, and no reply." if asked else NO_REPLY
    ending = said if said and not said.completed else chat
    if said and not error and ending.completed and _is_blank(said):
        error = BLANK_REPLY
    steps = _steps(every, models)
    for shown in (chat, said) if said and said.messages else (chat,):
        steps = [*_calls_without_spans(shown, steps), *steps]
    unread = [*chat.unread, *(said.unread if said else ())]
    unread += [note for it in models for note in it.chat("output").unread] + _unknown_tools(every, steps)
    if agents and OUTPUT_TOOL in last[0].attributes:
        steps = [step for step in steps if not step.name.startswith(OUTPUT_TOOL)]
    # With no model's content and no agent's span, tools may have run untraced.
    saw_steps = (
        steps or any(it.kind == "agent" for it in agents) or (models and models[-1].messages("output"))
    )
    costs = [it.cost() for it in models]
    run = Run(
        output=said.output if said else "",
        status="error" if error else ending.status,
        error=error or ending.error,
        unread=list(dict.fromkeys(unread))[:MAX_UNREAD],
        steps=steps if saw_steps else None,
        context=retrieved(every) or (said.context if said else None),
        retrieved_ids=ranked(every),
        messages=chat.messages or None,
        usage=_usage(models) or _usage(last[:1]),
        cost_usd=sum(cost or 0 for cost in costs) if costs and None not in costs else None,
        seconds=max(max(it.span.end for it in every) - every[0].span.start, 0) / 1e9,
    )
    deferred = last[0].parsed(OUTPUT_TOOL) if last else None
    if isinstance(deferred, dict) and {"approvals", "calls"} <= deferred.keys():
        run = run.model_copy(update={"steps": list(map(unfinished, steps))})
        run = paused(run, "an approval or a deferred call")
    return Traced(_input(last[0], chat) if last else None, run, (subject or [*last, *every][0]).span)


def _is_blank(reply: Run) -> bool:
    """An instrumentation that misses a streamed reply records a blank one, which proves nothing."""
    if without_reasoning(reply.output)[0].strip() or reply.unread:
        return False
    return not any(said_in(turn).pictures for turn in reply.messages or () if turn["role"] == "assistant")


def _end_order(operation: Operation) -> tuple[int, bool, int]:
    """Times may be in whole milliseconds. Of spans that end together, the outer one started first."""
    span = operation.span
    return span.end, span.is_root, span.start if operation.kind == "model" else -span.start


def _ancestors(operation: Operation, by_id: dict[str, Operation]) -> Iterable[Operation]:
    for _ in by_id:  # a damaged trace may have a circle of parents
        if (parent := by_id.get(operation.span.parent or "")) is None:
            return
        yield (operation := parent)


def _agents(every: list[Operation], by_id: dict[str, Operation]) -> list[Operation]:
    """The spans that may hold the whole run's reply. A chain within another holds one step's."""

    def is_silent(it: Operation) -> bool:
        return not it.kind or (it.span.is_root and it.kind == "chain" and it.value("input") is None)

    agents = [it for it in every if it.kind == "agent"]
    chains = [it for it in every if it.kind == "chain" and all(map(is_silent, _ancestors(it, by_id)))]
    spoken = [it for it in chains if it.value("output") is not None or it.error]
    if spoken:
        # A step before the last model call, such as building a prompt, did not return the reply.
        latest = max((it.span.start for it in every if it.kind == "model"), default=0)
        spoken = [it for it in spoken if it.span.end >= latest or it.span.is_root]
    return [*agents, *spoken] or chains


def _models(every: list[Operation], by_id: dict[str, Operation]) -> list[Operation]:
    models = [it for it in every if it.kind == "model"]
    if any(it.kind == "check" for it in every):
        models = [it for it in models if not any(outer.kind == "check" for outer in _ancestors(it, by_id))]
    # A framework and its client may both trace one call.
    wrappers = {it.span.parent for it in models}
    return [it for it in models if it.span.id not in wrappers] or models


def _first_reply(last: list[Operation], chat: Run) -> tuple[Run | None, Operation | None]:
    """The agent's, or else the model's, with the span that gave it."""
    for operation in last:
        # Most agents repeat the model's reply, which has been read.
        repeats = operation.messages("output") == last[-1].messages("output") != []
        same = repeats and OUTPUT_TOOL not in operation.attributes and _reply(last[-1], chat)
        if run := same or _reply(operation, chat):
            return run, operation
    return None, None


def _reply(operation: Operation, chat: Run) -> Run | None:
    """None where content was not captured, or the model ended with a tool call."""
    if OUTPUT_TOOL in operation.attributes:
        return Run(output=as_text(operation.attributes[OUTPUT_TOOL]))
    if not (messages := operation.messages("output")):
        value = operation.value("output")
        return None if value is None else _returned(value, chat.output)
    parts = (part for message in messages for part in field(message, "parts") or ())
    if any(part.get("type") == "text" and part.get("content") is None for part in parts):
        return None
    return None if operation.kind == "model" and operation.asks_for_a_tool() else operation.chat("output")


def _returned(value: Any, last_said: str) -> Run:
    """The reply in what a traced function returned. `last_said` is the last model's text."""
    if isinstance(value, str):
        return Run(output=value)
    if answered := answer_and_context(value):
        return _returned(answered[0], last_said).model_copy(update={"context": answered[1]})
    if run := langgraph(value, None):
        return run
    if is_message(value) or is_chat(value):
        return read_new(value if is_chat(value) else [value], None)
    if (answer := answer_in(value)) is not None and (isinstance(answer, str) or is_message(answer)):
        return _returned(answer, last_said)
    # A graph's state holds the question and much else beside the reply.
    holds_reply = last_said and isinstance(value, dict) and last_said in value.values()
    return Run(output=last_said if holds_reply else text_of(value))


def _input(outer: Operation, chat: Run) -> str | list[Message] | None:
    """What the outer span was given, or else the model's chat up to the user's last turn."""
    given = (
        None if outer.kind == "model" else outer.messages("input") or without_wrapping(outer.value("input"))
    )
    if isinstance(given, dict):
        given = given.get("messages") or next(filter(None, map(given.get, _QUESTIONS)), None) or given
    if isinstance(given, dict) and len(given) == 1 and isinstance(only := next(iter(given.values())), str):
        given = only
    if isinstance(given, str):
        return given
    if isinstance(given, list) and given == (chat.messages or [])[:1] and given[0]["role"] == "user":
        return task_of(given)  # it is read already
    turns = (read_chat(listed(given))[1] if is_chat(given) else chat).messages or []
    return task_of(turns[: last_question(turns) + 1]) or (text_of(given) if given else None)


def last_question(turns: Sequence[Message]) -> int:
    """The index of the user's last turn."""
    return max((at for at, turn in enumerate(turns) if turn["role"] == "user"), default=0)


def retrieved(every: Sequence[Operation]) -> list[str] | None:
    """What a reranker kept, where there is one, since the model saw no other passages."""
    for kind in ("reranker", "retriever"):
        if found := [text for it in every if it.kind == kind for text in it.passages() or ()]:
            return list(dict.fromkeys(found))
    return None


def ranked(every: Sequence[Operation]) -> list[str] | None:
    """The ids that a reranker kept, or else a retriever found. Several searches have no one order."""
    for kind in ("reranker", "retriever"):
        if searches := [it for it in every if it.kind == kind]:
            documents = searches[0].documents() if len(searches) == 1 else None
            return None if documents is None else retrieved_ids({"documents": documents})
    return None


def _calls_without_spans(chat: Run, traced: list[Step]) -> list[Step]:
    """Calls since the user's last turn that only a span's messages show."""
    names = {step.name for step in traced}
    if all(step.name in names for step in chat.steps or ()):
        return []
    turns = chat.messages or []
    return [
        step for step in read_chat(turns[last_question(turns) :])[1].steps or () if step.name not in names
    ]


def _unknown_tools(every: list[Operation], steps: list[Step]) -> list[str]:
    return [
        f"A span names the tool {str(name)[:40]!r}, but its gen_ai.operation.name is not execute_tool."
        for it in every
        if it.kind != "tool"
        for name in map(it.attributes.get, _TOOL_NAMES)
        if name and name not in (step.name for step in steps)
    ]


def _steps(every: list[Operation], models: list[Operation]) -> list[Step]:
    """Calls that the model asked for, whether or not they ran, and calls that ran without being requested."""
    steps: list[Step] = []
    waiting: dict[int, Any] = {}
    tools_are_traced = any(it.kind == "tool" for it in every)

    def claim(call_id: Any, name: str | None = None) -> int | None:
        by_id = (at for at, asked in waiting.items() if call_id and asked == call_id)
        by_name = (at for at, asked in waiting.items() if not (call_id and asked) and steps[at].name == name)
        at = next(by_id, next(by_name, None))
        if at is not None:
            del waiting[at]
        return at

    for operation in every:
        if operation in models:
            for call_id, result in operation.results_in_input() if waiting else ():
                if (at := claim(call_id)) is not None:
                    # A result with no tool span says why the call was rejected.
                    answer = {"result": result, "is_error": tools_are_traced}
                    steps[at] = read_step({"name": steps[at].name, "args": steps[at].args, **answer})
            asked = operation.chat("output")
            calls = (call for turn in asked.messages or () for call in turn.get("tool_calls", ()))
            for made, step in zip(calls, asked.steps or (), strict=True):
                waiting[len(steps)] = made["id"]
                steps.append(unfinished(step))
        elif operation.kind == "tool":
            call_id, call = operation.tool_call()
            ran = read_step(call)
            if (at := claim(call_id, ran.name)) is None:
                steps.append(ran)
            else:
                # The model names each argument, where a traced function may have taken them by position.
                named = ran.args and ran.args.keys() not in ({"input"}, {"args", "kwargs"})
                steps[at] = ran if named else ran.model_copy(update={"args": steps[at].args or ran.args})
    return steps


def _usage(operations: list[Operation]) -> Usage | None:
    used = [usage for it in operations if (usage := it.usage())]
    return sum(used[1:], used[0]) if used else None
