"""The results of agent libraries. Each reader gives None for any other value."""

from collections.abc import Iterable, Mapping
from typing import Any

from judge.common.text import as_text
from judge.core.run import UNFINISHED, Message, Run, Step, Usage
from judge.reader.chat import is_chat, read_chat, read_new, read_step, unfinished
from judge.reader.pieces import Fields, UnreadError, field, plain
from judge.reader.stops_and_usage import take_usage

OUTPUT_TOOL = "final_result"
"""How the names of pydantic-ai's tools for a structured reply start. They do not count as steps."""


def pydantic_ai(result: Any) -> Run | None:
    if not _has(result, "new_messages", "all_messages", "usage"):
        return None
    if not hasattr(result, "output"):
        raise UnreadError(
            "The agent returned a stream. Return the result of `agent.run` or `agent.run_sync`."
        )
    new = [part for message in result.new_messages() for part in message.parts]
    every = [part for message in result.all_messages() for part in message.parts]
    used = result.usage if hasattr(result.usage, "input_tokens") else result.usage()  # a method in version 1
    cost = getattr(used, "cost", None)
    output_tool = getattr(result, "_output_tool_name", None)
    steps = _pydantic_ai_steps(every, len(every) - len(new))
    chat = read_chat(result.new_messages())[1]
    run = Run(
        status=chat.status,
        error=chat.error,
        unread=chat.unread,
        steps=[step for step in steps if step.name != output_tool and not step.name.startswith(OUTPUT_TOOL)],
        messages=chat.messages,
        usage=Usage(
            input_tokens=used.input_tokens,
            output_tokens=used.output_tokens,
            cached_tokens=used.cache_read_tokens,
            cache_write_tokens=used.cache_write_tokens,
        ),
        cost_usd=None if cost is None else float(cost),
    )
    if _has(result.output, "approvals", "calls"):
        waiting = [call.tool_name for call in (*result.output.approvals, *result.output.calls)]
        return paused(run, ", ".join(waiting))
    return _with_reply(run, result.output)


def _pydantic_ai_steps(parts: list[Any], first_new: int) -> list[Step]:
    """A call from before a pause belongs to the run that carried it out."""
    steps: dict[int, Step] = {}
    latest: dict[str, int] = {}
    for at, part in enumerate(parts):
        is_result = part.part_kind.endswith(("tool-return", "retry-prompt"))
        if part.part_kind.endswith("tool-call"):
            latest[part.tool_call_id] = at
            if at >= first_new:
                steps[at] = unfinished(_pydantic_ai_call(part))
        elif at >= first_new and is_result and part.tool_name and part.tool_call_id in latest:
            made, content = latest[part.tool_call_id], plain(part.content)
            failed = part.part_kind == "retry-prompt" or getattr(part, "outcome", "success") != "success"
            ending = {"error": as_text(content) or "The tool failed."} if failed else {"result": content}
            steps[made] = _pydantic_ai_call(parts[made]).model_copy(update=ending)
    return [steps[at] for at in sorted(steps)]


def _pydantic_ai_call(part: Any) -> Step:
    return read_step({"name": part.tool_name, "args": plain(part.args) or {}})


def openai_agents(result: Any, given: str | list[Message] | None) -> Run | None:
    if not _has(result, "final_output", "to_input_list"):
        return None
    run = read_new(result.to_input_list(), given)
    if getattr(result, "interruptions", None) or not getattr(result, "is_complete", True):
        return paused(run, "an approval, or the end of its stream")
    return _with_reply(run, result.final_output)


def agent_executor(result: Any) -> Run | None:
    """LangChain's `AgentExecutor`, which gives each action with what the tool returned."""
    if not isinstance(result, Mapping) or not {"output", "intermediate_steps"} <= result.keys():
        return None
    steps = [
        read_step({"name": field(action, "tool"), "args": field(action, "tool_input"), "result": plain(seen)})
        for action, seen in result["intermediate_steps"]
    ]
    return _with_reply(Run(steps=steps), result["output"])


def langgraph(result: Any, given: str | list[Message] | None) -> Run | None:
    """What `invoke` returns in either of its versions, or what `get_state` does."""
    waiting: Iterable[str]
    if _has(result, "interrupts", "value"):
        state, interrupts, waiting = result.value, result.interrupts, ()
    elif _has(result, "interrupts", "values", "next"):
        state, interrupts, waiting = result.values, result.interrupts, result.next
    elif isinstance(result, Mapping) and ("__interrupt__" in result or is_chat(result.get("messages"))):
        state, interrupts, waiting = result, result.get("__interrupt__") or (), ()
    else:
        return None
    messages = state if is_chat(state) else field(state, "messages")
    if is_chat(messages):
        run = read_new(messages, given)
        # A breakpoint before the tools leaves no interrupt in the state, only calls with no result.
        waiting = waiting or [
            step.name for step in read_chat(messages[-1:])[1].steps or () if step.result is None
        ]
        if (reply := field(state, "structured_response")) is not None:
            run = _with_reply(run, reply)
        elif isinstance(state, Mapping):
            rest = {key: value for key, value in state.items() if key not in ("messages", "__interrupt__")}
            run = run.model_copy(update={"data": plain(rest) or None})
    else:
        run = Run() if interrupts else _with_reply(Run(), plain(state))
    asks = [as_text(plain(field(interrupt, "value"))) for interrupt in interrupts] or waiting
    return paused(run, ", ".join(asks)) if asks else run


def blackgeorge(report: Any) -> Run | None:
    if not _has(report, "run_id", "status", "pending_action", "tool_calls", "metrics"):
        return None
    chat, usage = read_chat(report.messages)[1], take_usage(Fields(usage=report.metrics.get("usage")))
    run = Run(
        output=report.content or "",
        status=report.status,
        steps=[_blackgeorge_step(call) for call in report.tool_calls],
        messages=chat.messages,
        unread=chat.unread,
        usage=usage,
        cost_usd=report.metrics.get("cost_usd") or None,  # it gives 0 for a model with no known price
        # A completed report can list errors that the run recovered from.
        error=None if report.status == "completed" else "; ".join(report.errors) or None,
    )
    run = run if report.data is None else _with_reply(run, report.data)
    return paused(run, field(report.pending_action, "prompt") or "input") if run.status == "paused" else run


def _blackgeorge_step(call: Any) -> Step:
    outcome = call.result
    error = call.error or field(outcome, "error") or (UNFINISHED if outcome is None else None)
    data = field(outcome, "data")
    result = plain(field(outcome, "content") if data is None else data)
    return Step(name=call.name, args=plain(call.arguments), result=None if error else result, error=error)


def _has(value: Any, *names: str) -> bool:
    return all(hasattr(value, name) for name in names)


def _with_reply(run: Run, reply: Any) -> Run:
    if reply is None or isinstance(reply, str):
        return run.model_copy(update={"output": reply or ""})
    return run.model_copy(update={"output": as_text(plain(reply)), "data": reply})


def paused(run: Run, waiting_for: str) -> Run:
    return run.model_copy(update={"status": "paused", "error": f"The agent paused for: {waiting_for}"})
