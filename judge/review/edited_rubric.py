"""Reads an edited rubric. It is only data: nothing in it can name a file, a function or a model."""

import re
from contextlib import suppress
from typing import Any

from judge.common.errors import InputError
from judge.common.validation import validated
from judge.core.rubric import Example, Rubric
from judge.core.spec import Spec
from judge.loading.handwritten import of_this_format, parse_yaml

_ORIGIN = "The rubric"
# Plain words may hold colons, so text is YAML only if it has a key that a rubric's file cannot do without.
_YAML = re.compile(
    r"""^text:\s|^criteria:\s*(\[|\#|$)|^format:\s*\d+\s*$|^\s+question:\s|\A\s*\{.*\b(text|criteria)["']?\s*:""",
    re.MULTILINE | re.DOTALL,
)


def read_text(text: str, before: Rubric) -> Rubric:
    """YAML, or plain words, which keep the name and the fields of the rubric `before`."""
    if _YAML.search(text):
        data = of_this_format(parse_yaml(text, _ORIGIN), _ORIGIN)
    else:
        kept = before.model_dump(include={"needs", "shows", "reads_output", "skip_probes"})
        data = kept | {"text": text.strip()}
    if isinstance(data, dict):
        data = {"name": before.name} | {key: value for key, value in data.items() if value is not None}
    return validated(Rubric, data, _ORIGIN).with_tuned(None)


def read_form(fields: dict[str, Any]) -> Rubric:
    """The form's criteria need no names, and an example keeps only the grades that still fit one."""
    given = fields.get("criteria") or []
    if not isinstance(given, list) or not all(isinstance(it, dict) for it in given):
        raise InputError(f"{_ORIGIN}: `criteria` must be a list of questions.")
    criteria = [it for it in given if it.get("name") or it.get("question")]
    for number, it in enumerate(criteria, 1):
        words = re.findall(r"[^\W_]+", str(it.get("question", "")).casefold())
        it["name"] = str(it.get("name") or "").strip() or f"{number} {' '.join(words[-4:])}"[:64].strip()
    weights = (it.get("weight", 1) for it in criteria)
    if criteria and not any(isinstance(it, int | float) and it > 0 for it in weights):
        raise InputError(
            "No answer could earn a score. Add a criterion in which yes is good, with a weight above 0."
        )
    rubric = validated(Rubric, fields | {"criteria": criteria, "examples": [], "tuned": None}, _ORIGIN)
    examples = validated(_Examples, {"examples": fields.get("examples") or []}, _ORIGIN).examples
    fitting = filter(None, (_fitting(it, rubric) for it in examples))
    return rubric.model_copy(update={"examples": list(fitting)})


class _Examples(Spec):
    examples: list[Example]


def _fitting(example: Example, rubric: Rubric) -> Example | None:
    if not rubric.criteria:
        return None if example.score is None else example
    grades = {}
    for criterion in (it for it in rubric.criteria if it.name in example.grades):
        with suppress(ValueError):
            criterion.grade_of(example.grades[criterion.name])
            grades[criterion.name] = example.grades[criterion.name]
    return example.model_copy(update={"grades": grades}) if grades else None
