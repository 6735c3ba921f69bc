"""An inspect_ai log, as JSON or as an `.eval` archive: a row for each sample and epoch."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from typing import IO, Any

from judge.common.errors import InputError
from judge.files.formats import MAX_DOCUMENT_CHARS
from judge.files.results.score_columns import Cells, add_score, objects

_HEADERS = ("header.json", "_journal/start.json")  # a log that is still being written has only the second
_SAMPLE = re.compile(r"samples/(.*)_epoch_(\d{1,9})\.json", re.DOTALL)
_CUT_SHORT = ("max_tokens", "model_length", "content_filter")
_GRADES = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_MAX_MISSING = 1_000_000


def is_log(data: Cells) -> bool:
    return isinstance(data.get("eval"), dict) and "task" in data["eval"] and "version" in data


def is_archive(file: IO[bytes]) -> bool:
    from zipfile import BadZipFile, ZipFile

    try:
        return not set(ZipFile(file).namelist()).isdisjoint(_HEADERS)
    except (BadZipFile, ValueError, NotImplementedError):
        return False


def archive_rows(file: IO[bytes], notes: list[str]) -> Iterator[Cells]:
    # Its members are packed with Zstandard.
    if sys.version_info >= (3, 14):
        import zipfile
    else:
        from backports.zstd import zipfile

    archive = zipfile.ZipFile(file)

    def member(name: str) -> Any:
        if archive.getinfo(name).file_size > MAX_DOCUMENT_CHARS:
            raise InputError(f"{name} in it is over the limit of {MAX_DOCUMENT_CHARS:,} bytes.")
        try:
            with archive.open(name) as packed:
                return json.loads(packed.read(MAX_DOCUMENT_CHARS))
        except Exception as error:  # each way of packing has errors of its own
            raise InputError(f"{name} in it is damaged ({error}).") from None

    names = set(archive.namelist())  # a sample that was run again is there twice, and the later one is read
    header = member(next(name for name in _HEADERS if name in names))
    found = sorted(filter(None, map(_SAMPLE.fullmatch, names)), key=_order)
    yield from rows(header, notes, (member(name[0]) for name in found))


def _order(name: re.Match[str]) -> tuple[int, str]:
    return int(name[2]), name[1].zfill(20) if name[1].isdecimal() else name[1]


def rows(log: Cells, notes: list[str], samples: Iterable[Cells] | None = None) -> Iterator[Cells]:
    """An archive keeps its `samples` apart from the log."""
    epochs = (log["eval"].get("config") or {}).get("epochs") or 1

    def named(id: Any, epoch: int) -> Cells:
        return {"id": f"{id}#{epoch}", "group": id} if epochs > 1 else {"id": id}

    seen = set()
    for sample in samples or objects(log.get("samples"), "samples"):
        seen.add((str(sample["id"]), sample.get("epoch", 1)))
        yield named(sample["id"], sample.get("epoch", 1)) | _row(sample)
    if not seen:
        raise InputError("it holds no samples. Run the task again without --no-log-samples.")
    if (status := log.get("status", "started")) != "success":
        notes.append(f"The log's status is {status!r}. Samples that it lacks count as not completed.")
        planned = (log["eval"].get("dataset") or {}).get("sample_ids") or []
        if len(planned) * epochs > _MAX_MISSING + len(seen):
            raise InputError(f"it lacks over {_MAX_MISSING:,} of its samples.")
        for id, epoch in ((id, epoch) for id in planned for epoch in range(1, epochs + 1)):
            if (str(id), epoch) not in seen:
                yield named(id, epoch) | {"output": None, "error": "the task ended before this sample did"}


def _row(sample: Cells) -> Cells:
    attached, output = sample.get("attachments") or {}, sample.get("output") or {}
    task, messages = (_resolved(sample.get(key), attached) for key in ("input", "messages"))
    row: Cells = {}
    if not messages or (isinstance(task, str) and not sample.get("choices")):
        row["input"] = task  # otherwise the chat has it, with the choices as they were put
    row["output"] = output.get("completion")
    row["target"] = sample.get("target")
    row["error"] = _error(sample, output)
    row["messages"] = messages or None
    if steps := _steps(sample):
        row["steps"] = _resolved(steps, attached)
    row |= {f"metadata_{name}": value for name, value in (sample.get("metadata") or {}).items()}
    for scorer, score in (sample.get("scores") or {}).items():
        value = score.get("value")
        for key, part in value.items() if isinstance(value, dict) else [("", value)]:
            number = _GRADES.get(str(part).lower(), part)
            add_score(row, "inspect", f"{scorer} {key}", number, score.get("explanation"))
    return row


def _error(sample: Cells, output: Cells) -> str | None:
    if error := sample.get("error"):
        return str(error.get("message") or "inspect_ai recorded an error")
    if limit := sample.get("limit"):
        return f"it reached its {limit.get('type')} limit ({limit.get('limit')})"
    if sample.get("invalidation"):
        return "the sample is marked as invalid"
    stop = (output.get("choices") or [{}])[0].get("stop_reason")
    return output.get("error") or (f"the reply was cut short ({stop})" if stop in _CUT_SHORT else None)


def _steps(sample: Cells) -> list[Cells] | None:
    """All the tool calls, or None if the chat has them all. A sub-agent's calls are only in the events."""
    turns, events = objects(sample.get("messages"), "messages"), objects(sample.get("events"), "events")
    said = {call["id"]: call for turn in turns for call in turn.get("tool_calls") or ()}
    # `submit` hands in the answer, and inspect_ai's agents take it out of the chat.
    made = [
        it for it in events if it.get("event") == "tool" and (it["id"] in said or it["function"] != "submit")
    ]
    if all(event["id"] in said for event in made):
        return None
    ran = {event["id"] for event in made}
    return [
        {
            "name": call["function"],
            "args": call.get("arguments"),
            "result": call.get("result"),
            "error": (call.get("error") or {}).get("message"),
        }
        for call in (*made, *(call for id, call in said.items() if id not in ran))
    ]


def _resolved(value: Any, attached: Cells) -> Any:
    """Pictures and long texts are kept once, and named where they are used."""
    if isinstance(value, str) and value.startswith("attachment://"):
        return attached.get(value.removeprefix("attachment://"), value)
    if isinstance(value, list):
        return [_resolved(item, attached) for item in value]
    if isinstance(value, dict):
        return {key: _resolved(item, attached) for key, item in value.items()}
    return value
