"""An agent's instructions and tool schemas, which a report keeps so that versions can be compared."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from judge.agents.tools import Tool, function_schema
from judge.reader import plain

T = TypeVar("T")


def describe_agent(agent: Any) -> tuple[str | None, list[dict[str, Any]] | None]:
    """Each is None where it is not known. Tools are in OpenAI's form."""
    given = agent.keywords.get("instructions") if isinstance(agent, partial) else None
    return given if isinstance(given, str) else _if_known(_instructions, agent), _if_known(_tools, agent)


def _if_known(find: Callable[[Any], T], agent: Any) -> T | None:
    try:
        while isinstance(agent, partial) and not vars(agent):
            agent = agent.func
        return find(getattr(agent, "__self__", agent))
    except Exception:  # other libraries' objects may raise anything, and that must not stop the run
        return None


def _instructions(agent: Any) -> str | None:
    if isinstance(agent.instructions, str):
        return agent.instructions or None
    # pydantic-ai has no public way to read them, short of a run.
    given = [getattr(item, "instruction", item) for item in agent._instructions]
    texts = [
        item if isinstance(item, str) else f"<{getattr(item, '__name__', 'dynamic')}()>" for item in given
    ]
    return "\n\n".join([*agent._system_prompts, *texts]) or None


def _tools(agent: Any) -> list[dict[str, Any]]:
    if hasattr(agent, "toolsets"):
        tools = [tool.tool_def for group in agent.toolsets for tool in getattr(group, "tools", {}).values()]
    else:
        tools = agent.tools() if callable(agent.tools) else agent.tools
    listed: Any = tools.values() if isinstance(tools, Mapping) else tools
    return [plain(_schema(tool)) for tool in listed]


def _schema(tool: Any) -> Mapping[str, Any]:
    if isinstance(tool, Mapping):
        return tool
    if isinstance(tool, Tool):
        return tool.schema
    if isinstance(tool, str):
        return {"type": "function", "function": {"name": tool}}
    if not hasattr(tool, "name"):
        return Tool(tool).schema
    # pydantic-ai's name for it, LangChain's and blackgeorge's.
    names = ("parameters_json_schema", "tool_call_schema", "schema")
    parameters: Any = next((getattr(tool, name) for name in names if hasattr(tool, name)), None)
    if hasattr(parameters, "model_json_schema"):
        parameters = parameters.model_json_schema()
    return function_schema(tool.name, getattr(tool, "description", "") or "", parameters)
