"""What `promptfoo eval --output` writes: a row for each test, prompt and provider."""

from collections.abc import Iterator
from typing import Any

from judge.common.text import as_text
from judge.files.fields import field_of
from judge.files.promptfoo_asserts import rendered
from judge.files.results.score_columns import Cells, add_score, objects
from judge.reader.pieces import decoded, field

_ERROR = 2  # its `failureReason`, where 1 is an assertion that failed
_CUT_SHORT = ("length", "content_filter", "pause_turn")


def is_result(data: Any) -> bool:
    return isinstance(data, dict) and "success" in data and {"prompt", "score", "vars"} <= data.keys()


def results_in(data: Cells) -> list[Cells] | None:
    """promptfoo's command line puts the summary under `results`, and its library returns it bare."""
    summary = data["results"] if isinstance(data.get("results"), dict) else data
    found = summary.get("results")
    return found if isinstance(found, list) and found and is_result(found[0]) else None


def rows(results: list[Cells]) -> Iterator[Cells]:
    yield from map(_row, objects(results, "results"))


def _row(result: Cells) -> Cells:
    test, response = result.get("testCase") or {}, result.get("response") or {}
    grading, provider = result.get("gradingResult") or {}, result.get("provider") or {}
    variables, prompt = result.get("vars") or test.get("vars") or {}, result["prompt"]
    found: Cells = {}
    if "testIdx" in result:
        found["id"] = f"{result['testIdx'] + 1}-{result.get('promptIdx', 0) + 1}"
        found["group"] = str(result["testIdx"] + 1)
    found["input"] = prompt.get("raw") if isinstance(prompt, dict) else prompt
    found["output"] = _with_blocks(response.get("output"))
    found["error"] = error = _error(result, response)
    # Its agent providers list the calls that they made. Those in the output itself are read from there.
    recorded = (result.get("metadata") or {}) | (response.get("metadata") or {})
    if (calls := recorded.get("toolCalls", recorded.get("tool_calls"))) is not None:
        found["steps"] = calls
    for wanted in ("reference", "context"):
        if len(names := [name for name in variables if field_of(name) == wanted]) == 1:
            found[wanted] = variables[names[0]]
    if assertions := objects(test.get("assert"), "assert"):
        found["assert"] = [rendered(assertion, variables) for assertion in assertions]
        # Only its own `latency` and `cost` assertions read these.
        kinds = {assertion.get("type") for assertion in assertions}
        if "latency" in kinds and isinstance(latency := result.get("latencyMs"), int | float):
            found["trace_seconds"] = latency / 1000
        if "cost" in kinds:
            found["trace_cost_usd"] = result.get("cost")
    found["description"] = result.get("description") or test.get("description")
    found["provider"] = provider.get("label") or provider.get("id")
    found["prompt_label"] = prompt.get("label") if isinstance(prompt, dict) else None
    found |= {f"var_{name}": value for name, value in variables.items()}
    found |= {f"metadata_{name}": value for name, value in (test.get("metadata") or {}).items()}

    # promptfoo gives an error the score 0, whether the provider or its own grader failed.
    parts = objects(grading.get("componentResults"), "componentResults")
    graded = not error and not any(map(_grader_failed, [grading, *parts]))
    found["promptfoo_pass"] = result["success"] if graded else None
    found["promptfoo_score"] = result["score"] if graded else None
    found["promptfoo_reason"] = grading.get("reason")
    named = set()
    for part in parts:
        assertion = part.get("assertion") or {}
        named.add(metric := assertion.get("metric") or assertion.get("type") or "assertion")
        score = None if _grader_failed(part) else part.get("score")
        add_score(found, "promptfoo", metric, score, part.get("reason"))
    for metric, score in (result.get("namedScores") or {}).items():
        if metric not in named:
            add_score(found, "promptfoo", metric, score if graded else None)
    return found


def _with_blocks(output: Any) -> Any:
    """promptfoo joins Anthropic's blocks into one text, where each call is a paragraph of JSON."""
    if not isinstance(output, str) or '"tool_use"' not in output:
        return output
    paragraphs = output.split("\n\n")
    calls = {text: decoded(text) for text in paragraphs if field(decoded(text), "type") == "tool_use"}
    return [calls.get(text, {"type": "text", "text": text}) for text in paragraphs] if calls else output


def _grader_failed(grading: Cells) -> bool:
    return bool((grading.get("metadata") or {}).get("graderError"))


def _error(result: Cells, response: Cells) -> str | None:
    """A result's `error` also holds the reason why an assertion failed, which is no error of the run."""
    if response.get("error") or result.get("failureReason") == _ERROR:
        return as_text(response.get("error") or result.get("error") or "promptfoo recorded an error")
    if response.get("output") in (None, "[output stripped]"):
        return as_text(result.get("error") or "promptfoo recorded no output")
    if response.get("finishReason") in _CUT_SHORT:
        return f"the reply was cut short ({response['finishReason']})"
    return "the provider refused" if response.get("isRefusal") else None
