"""A chat of any shape as an input and a Run, with its messages in OpenAI's form."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from judge.core.run import UNFINISHED, Message, Run, Step, Usage
from judge.evidence.task import task_of
from judge.reader.hidden_calls import unread_keys
from judge.reader.message_parser import ParsedMessage, is_message, is_part, is_plain_message, parse_message
from judge.reader.pieces import (
    TEXT_TYPES,
    Fields,
    Picture,
    Stop,
    ToolCall,
    ToolResult,
    Unread,
    UnreadError,
    decoded,
    field,
    fields_of,
    is_tool_name,
    plain,
    take_call,
    text_of,
)
from judge.reader.stops_and_usage import status_of

MAX_UNREAD = 5
_STEP_KEYS = frozenset(Step.model_fields)
_FIX = "Remove it, or rewrite it as an OpenAI chat message."
_ENDINGS = {
    "cut_off": "was cut off",
    "refused": "was refused",
    "paused": "is not finished",
    "error": "failed",
}


def read_chat(messages: Iterable[Any]) -> tuple[str | list[Message] | None, Run]:
    """The input and the Run of a chat. The output is the assistant's last text, wherever the chat ends."""
    turns: list[Message] = []
    unread: dict[str, int] = {}
    stops: list[Stop] = []
    used: list[Usage] = []
    for number, item in enumerate(messages, 1):
        if is_plain_message(item):
            turns.append({"role": item["role"], "content": item["content"]})
            stops = [] if item["role"] == "assistant" else stops
            continue
        for said in parse_message(item):
            new = list(_turns(said, turns))
            if any(turn["role"] == "assistant" for turn in new):
                stops = []  # the chat went on
            turns += new
            stops += [piece for piece in said.pieces if isinstance(piece, Stop)]
            used += [said.usage] if said.usage else []
            for piece in said.pieces:
                if isinstance(piece, Unread):
                    unread.setdefault(piece.what, number)
    final = next((at for at in reversed(range(len(turns))) if _is_reply(turns[at])), len(turns))
    notes = [f"Message {at} has {what}, which is not read. {_FIX}" for what, at in unread.items()]
    notes += [
        f"The stop reason {stop.reason[:40]!r} is not known. If the reply is whole, change it to `stop`."
        for stop in stops
        if not status_of(stop)
    ]
    run = Run(
        output=text_in(turns[final]) if final < len(turns) else "",
        steps=_steps(turns) if any("tool_calls" in turn for turn in turns) else [],
        messages=turns,
        usage=sum(used, Usage()) if used else None,
        unread=notes[:MAX_UNREAD],
        **ended(stops),
    )
    return task_of(turns[:final]), run


def ended(stops: Sequence[Stop]) -> dict[str, str]:
    """A Run's status and error."""
    for stop in sorted(stops, key=lambda stop: not stop.detail):
        if (status := status_of(stop) or "") in _ENDINGS:
            return {"status": status, "error": f"The reply {_ENDINGS[status]}: {stop.detail or stop.reason}"}
    return {}


def read_steps(items: Iterable[Any]) -> tuple[list[Step], list[str]]:
    """Names, plain steps, or a provider's calls, results and messages; and what was not read."""
    steps: list[Step] = []
    unread: list[str] = []
    for is_chat, group in groupby(items, key=_is_of_a_chat):
        if is_chat:
            run = read_chat(group)[1]
            steps += run.steps or []
            unread += run.unread
            continue
        for item in group:
            if _is_plain_step(item):
                steps.append(read_step(item))
                continue
            try:
                steps.append(_step(rest := fields_of(item) or Fields(name=item)))
                problems = [piece.what for piece in unread_keys(rest)]
            except UnreadError as error:
                problems = [str(error)]
            unread += [f"The steps have {what}. Give each as a `name` with its `args`." for what in problems]
    return steps, list(dict.fromkeys(unread))[:MAX_UNREAD]


def _is_plain_step(item: Any) -> bool:
    """True of most steps: they have only a Step's own keys, and need no search for a shape."""
    return type(item) is dict and item.keys() <= _STEP_KEYS and is_tool_name(item.get("name"))


def _is_of_a_chat(item: Any) -> bool:
    return not _is_plain_step(item) and (is_message(item) or is_part(item))


def read_step(call: Any) -> Step:
    """A tool's name, or a tool call under the keys that any of the usual tools give it."""
    if _is_plain_step(call):
        return _step_of(call["name"], call.get("args"), call.get("result"), call.get("error"))
    return _step(fields_of(call) or Fields(name=call))


def _step(item: Fields) -> Step:
    call = take_call(item)
    result, error = item.take("result", "output"), item.take("error")
    return _step_of(call.name, call.arguments, result, error, failed=bool(item.get("is_error")))


def _step_of(name: str, arguments: Any, result: Any, error: Any, *, failed: bool = False) -> Step:
    if not error and (failed or (isinstance(result, str) and result.startswith("Error"))):
        error = result or "The tool failed."
    return Step(name=name, args=_parsed(arguments), result=result, error=text_of(error or None) or None)


def unfinished(step: Step) -> Step:
    """With an error, if the call has no result."""
    return step if step.result is not None or step.error else step.model_copy(update={"error": UNFINISHED})


def _parsed(arguments: Any) -> dict[str, Any] | None:
    """Arguments that are not a JSON object are kept whole, under `input`."""
    value = decoded(arguments)
    if isinstance(value, str) and value.strip() in ("", "null"):
        return {}
    return value if value is None or isinstance(value, dict) else {"input": value}


def _turns(said: ParsedMessage, earlier: list[Message]) -> Iterator[Message]:
    """One message's turns: its text and calls, split wherever it holds a tool's result."""
    spoken = [piece for piece in said.pieces if not isinstance(piece, Stop | Unread)]
    for is_answer, group in groupby(spoken, key=lambda piece: isinstance(piece, ToolResult)):
        pieces = list(group)
        if is_answer:
            yield from (_result(piece) for piece in pieces if isinstance(piece, ToolResult))
            continue
        content = _content([piece for piece in pieces if isinstance(piece, str | Picture)])
        calls = [_call(it) for it in pieces if isinstance(it, ToolCall) and not _is_repeated(it, earlier)]
        if calls and said.role == "assistant":
            yield {"role": "assistant", "content": content or None, "tool_calls": calls}
            continue
        if content or (len(pieces) == len(spoken) and "" in pieces):
            yield {"role": "user" if said.role == "tool" else said.role, "content": content}
        if calls:
            yield {"role": "assistant", "content": None, "tool_calls": calls}


def _content(pieces: list[str | Picture]) -> str | list[dict[str, Any]]:
    if not any(isinstance(piece, Picture) for piece in pieces):
        return "\n".join(piece for piece in pieces if piece and isinstance(piece, str))
    return [
        {"type": "text", "text": it}
        if isinstance(it, str)
        else {"type": "image_url", "image_url": {"url": it.url}}
        for it in pieces
        if it
    ]


def text_in(turn: Message) -> str:
    content = turn["content"] or ""
    return content if isinstance(content, str) else "\n".join(it["text"] for it in content if "text" in it)


def _call(call: ToolCall) -> Message:
    function = {"name": call.name, "arguments": None if call.arguments is None else text_of(call.arguments)}
    return {"id": plain(call.id), "type": "function", "function": function}


def _is_repeated(call: ToolCall, turns: list[Message]) -> bool:
    return call.may_repeat and any(_call(call) in turn.get("tool_calls", ()) for turn in turns)


def _result(answer: ToolResult) -> Message:
    content = answer.content
    if isinstance(content, list) and content and all(field(block, "type") for block in content):
        content = "\n".join(map(_block_text, content))
    elif field(content, "type") == "computer_screenshot":
        content = "[image]"
    turn = {"role": "tool", "tool_call_id": plain(answer.id), "content": text_of(content)}
    named = {"name": text_of(answer.name)} if answer.id is None and answer.name else {}
    return turn | named | ({"is_error": True} if answer.failed else {})


def _block_text(block: Any) -> str:
    kind = str(field(block, "type"))
    if kind in TEXT_TYPES and isinstance(text := field(block, "text"), str):
        return text
    is_media = kind.removeprefix("input_") in ("image", "image_url", "image-data", "media", "audio")
    return f"[{kind}]" if is_media else text_of(block)


def _steps(turns: list[Message]) -> list[Step]:
    """Ids repeat in real chats, so a result goes to the first open call with its id in the latest round."""
    calls: list[Message] = []
    waiting: list[list[Message]] = []
    for role, spoken in groupby(turns, key=lambda turn: turn["role"]):
        if role == "tool":
            for result in spoken:
                _attach_result(waiting, result)
        elif made := [{**c["function"], "id": c["id"]} for t in spoken for c in t.get("tool_calls", ())]:
            calls += made
            waiting = [*filter(None, waiting), made]
    return [_step(Fields(call)) for call in calls]


def _attach_result(waiting: list[list[Message]], result: Message) -> None:
    for made in reversed(waiting):
        named = [call for call in made if call["name"] == result.get("name")]
        for call in named or made:
            if call["id"] is None or result["tool_call_id"] in (None, call["id"]):
                made.pop(made.index(call)).update(result=result["content"], is_error=result.get("is_error"))
                return


def _is_reply(turn: Message) -> bool:
    return turn["role"] == "assistant" and (isinstance(turn["content"], list) or bool(text_in(turn).strip()))


def is_chat(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(map(is_message, value))


def read_new(messages: Sequence[Any], given: str | list[Message] | None) -> Run:
    """What an agent added to the chat that it was given."""
    run = read_chat(messages[_first_new(messages, given) :])[1]
    return run.model_copy(update={"steps": list(map(unfinished, run.steps or ()))})


def _first_new(messages: Sequence[Any], given: str | list[Message] | None) -> int:
    """Where this run starts. If unsure, at the first message: a step left out could be a forbidden one."""
    asked = (
        [("user", given)]
        if isinstance(given, str)
        else [it for message in given or () for it in _said(message)]
    )
    if not asked:
        return 0
    heard: list[tuple[str, Any]] = []
    for at, message in enumerate(messages):
        heard += _said(message)
        if heard[-len(asked) :] == asked:
            return at if heard[-1][0] == "user" else at + 1
    return 0


def _said(message: Any) -> list[tuple[str, Any]]:
    turns = (turn for said in parse_message(message) for turn in _turns(said, []))
    return [(turn["role"], turn["content"]) for turn in turns if turn["role"] not in ("system", "developer")]
