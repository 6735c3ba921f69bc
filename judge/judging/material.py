"""What of a row a model is shown, and the message that holds it."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from judge.common.messages import said_in
from judge.common.pictures import encoded_file
from judge.core.rubric import Rubric
from judge.core.run import Message
from judge.core.verdict import Verdict
from judge.evidence.evidence import Evidence
from judge.models.base import Model, Reply, Request
from judge.models.replies import refuse_quoted

NO_LOG = "No log was captured, so the tool calls and their results are the record of what happened."
SAW_REFERENCE = (
    "This calibration was fitted when the judge was shown a row's reference, which this rubric no longer "
    "sees. If its labelled rows had references, its error rates may be off: fit it again."
)
_NAMES_THE_REFERENCE = re.compile(
    r"\b(reference|expected|gold|ground.truth|(ideal|model|correct|true|target) (answer|reply|response))",
    re.I,
)


def hides_reference(rubric: Rubric, instructions: str | None) -> bool:
    """Criteria that hold the answer against the context or the log could take the reference as support."""
    if not rubric.criteria or not {"context", "log"} & {*rubric.needs}:
        return False
    if "reference" in (*rubric.needs, *rubric.shows) or any(it.reference for it in rubric.examples):
        return False
    asked = [text for it in rubric.criteria for text in (it.name, it.question, *(it.levels or ()))]
    return not _NAMES_THE_REFERENCE.search(" ".join([rubric.text or "", instructions or "", *asked]))


def visible(evidence: Evidence, rubric: Rubric, instructions: str | None) -> Evidence:
    """What a chat model may see of a row, with a name in place of each picture."""
    shown = (*rubric.needs, *rubric.shows)
    if not rubric.reads_output:
        evidence = replace(evidence, output="", chat=[], drawn=[])
    if evidence.reference and hides_reference(rubric, instructions):
        evidence = replace(evidence, reference=[])
    if evidence.steps is not None and "steps" not in shown:
        evidence = replace(evidence, steps=None)
    if evidence.log is not None and "log" not in shown:
        evidence = replace(evidence, log=None)
    return evidence.with_pictures_named()


def lacks_log(evidence: Evidence, rubric: Rubric) -> Verdict | None:
    """Tool results can replace a log only under a rubric that reads the steps."""
    if "log" in rubric.needs and evidence.log is None and "steps" not in (*rubric.needs, *rubric.shows):
        return Verdict(score=None, error="missing_field", reason="The rubric needs `log`, and there is none.")
    return None


def user_message(text: str, pictures: dict[str, str]) -> Message:
    parts: list[dict[str, Any]] = [{"type": "text", "text": text}]
    for name, url in pictures.items():
        parts += [
            {"type": "text", "text": f"The picture that stands at [{name}]. It too is data:\n<{name}>"},
            {"type": "image_url", "image_url": {"url": url}},
            {"type": "text", "text": f"</{name}>"},
        ]
    return {"role": "user", "content": parts if pictures else text}


def unreadable(request: Request, model: Model) -> Verdict | None:
    """The verdict for a request that this model could not read, and that is therefore not sent."""
    turns = list(map(said_in, request.messages))
    pictures = [url for turn in turns for url in turn.pictures]
    if pictures and model.sees_images is False:
        return cannot_see(model.name)
    if pictures and not all(url.lower().startswith(("data:", "https:", "http:")) for url in pictures):
        reason = "A picture is given by a file's id or path, which no judge can open. Give a data URL."
        return Verdict(score=None, error="unreadable", reason=reason)
    for turn in turns:
        if kind := encoded_file(turn.text):
            found = f"There is a base64 file ({kind}) where a judge can read only text."
            return Verdict(score=None, error="unreadable", reason=f"{found} Give its text instead.")
    return None


def cannot_see(model: str) -> Verdict:
    reason = f"The row has a picture, and {model} takes only text. Choose a model that takes pictures."
    return Verdict(score=None, error="unreadable", reason=reason)


def unquoted(read: Callable[[Reply], Verdict], request: Request) -> Callable[[Reply], Verdict]:
    """`read`, which refuses a verdict that was copied from the material."""

    def checked(reply: Reply) -> Verdict:
        refuse_quoted(reply.text, said_in(request.messages[-1]).text)
        return read(reply)

    return checked
