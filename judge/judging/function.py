"""Any function that scores an answer, as a judge."""

import asyncio
import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from copy import copy
from functools import cached_property, partial
from typing import Any, SupportsFloat

from judge.checks.finding import quoted
from judge.common.digest import digest
from judge.common.errors import FatalError, InputError, suggest
from judge.common.imports import name_of
from judge.common.unique_names import made_unique
from judge.core.verdict import Verdict
from judge.dispatch.dispatcher import Dispatcher
from judge.evidence.evidence import Evidence
from judge.judging.base import BaseJudge, CalibrationChoice, checked_share
from judge.models.base import FREE, CallFailed, Model, Reply, Request, Send

FIELDS = ("input", "output", "reference", "context", "steps", "log", "messages")


class FunctionJudge(BaseJudge):
    """`function`, sync or async, is given the fields that it names, and needs those that have no default.

    It returns a score from 0 to 1 or a boolean, that and a reason, or a dict or object with `score` and
    `reason`. The fingerprint follows `version`, or without one the function's source. With `cache`, its
    results are saved in the store under its name and version, and reused.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        version: str | int | None = None,
        cache: bool = False,
        timeout: float | None = None,
        min_score: float | None = None,
        calibration: CalibrationChoice = None,
    ) -> None:
        if not callable(function):
            raise InputError(f"FunctionJudge takes a function, not {function!r}.")
        if cache and version is None:
            raise InputError("Give a `version` with `cache`, and change it whenever the scores would change.")
        self.name = name or name_of(function).rpartition(":")[2].rpartition("<locals>.")[2].strip("<>")
        self._fields = _fields_of(function, self.name)
        self.needs = [field for field, needed in self._fields.items() if needed and field != "output"]
        self.reads_output = "output" in self._fields
        self.min_score = checked_share("min_score", min_score)
        self._version = _source(function) if version is None else str(version)
        self._model = _Caller(function, [name_of(function), self.name, self._version], cache, timeout)
        self.models = [self._model]
        self._use_calibration(calibration)

    def __repr__(self) -> str:
        return f"FunctionJudge({self.name!r})"

    @cached_property
    def parts(self) -> dict[str, str]:
        # Not the module, which is `__main__` when the same file is run as a script.
        name = self._model.name.rpartition(":")[2]
        return {"function": digest(name, 16), "version": digest(self._version, 16)}

    async def raw_verdict(self, evidence: Evidence, dispatcher: Dispatcher, sample: int) -> Verdict:
        case, run = evidence.case, evidence.run
        values: dict[str, Any] = {
            "input": evidence.input,
            "output": evidence.output,
            "reference": case.reference,
            "context": (case.context if run.context is None else run.context) or evidence.context,
            "steps": [step.model_dump() for step in run.steps or ()],
            "log": run.log,
            "messages": run.messages or case.input,
        }
        given = {field: values[field] for field in self._fields if field == "output" or evidence.has(field)}
        if not evidence.context:
            given.pop("context", None)
        if run.log is None:  # a function is never given tool results as its log
            if "log" in self.needs:
                reason = "The function needs `log`, and there is none."
                return Verdict(score=None, error="missing_field", reason=reason)
            given.pop("log", None)
        content = json.dumps(given, ensure_ascii=False, default=str)
        answer = await dispatcher.ask(
            self._model, Request([{"role": "user", "content": content}], sample=sample), _read
        )
        if answer.failure:
            return Verdict(score=None, error=answer.failure.cause, reason=answer.failure.message)
        assert answer.value is not None
        return answer.value.model_copy(update={"calls": [answer.key]})


def as_judge(given: object) -> BaseJudge:
    if isinstance(given, BaseJudge):
        return given
    if callable(given) and not isinstance(given, type):
        return FunctionJudge(given)
    raise InputError(
        f"judge must be a Judge, a function or a list of them, not {given!r}. Use Judge(rubric)."
    )


class _Caller(Model):
    """As a back end, the function gets the store, the limit on concurrency and the dry run of any model."""

    remote = False
    price = FREE

    def __init__(
        self, function: Callable[..., Any], identity: object, cache: bool, timeout: float | None
    ) -> None:
        self._function, self._identity = function, identity
        self.name, self.cacheable, self.timeout = name_of(function), cache, timeout

    @property
    def identity(self) -> object:
        return self._identity

    def connect(self) -> AbstractAsyncContextManager[Send]:
        return nullcontext(self._send)

    async def _send(self, request: Request) -> Reply:
        call = partial(self._function, **json.loads(request.messages[0]["content"]))
        try:
            returned = (
                call() if inspect.iscoroutinefunction(call) else await asyncio.to_thread(_guarded, call)
            )
            return _reply(await returned if inspect.isawaitable(returned) else returned)
        except (FatalError, CallFailed):
            raise
        except Exception as error:
            raise CallFailed("raised", f"{self.name} raised {type(error).__name__}: {error}") from error


def _guarded(call: Callable[[], Any]) -> Any:
    try:
        return call()
    except StopIteration as error:  # no future can hold it, so the row would wait for ever
        raise RuntimeError("StopIteration") from error


def _reply(returned: Any) -> Reply:
    if isinstance(returned, tuple | list) and len(returned) == 2:
        score, reason = returned
    elif isinstance(returned, Mapping):
        score, reason = returned.get("score"), returned.get("reason")
    else:
        score, reason = getattr(returned, "score", returned), getattr(returned, "reason", None)
    if isinstance(score, str) or not isinstance(score, SupportsFloat) or not 0 <= float(score) <= 1:
        why = f" {reason}" if reason else ""
        raise CallFailed("bad_reply", f"The function gave {quoted(score, 60)}, not a score from 0 to 1.{why}")
    said: dict[str, Any] = {"score": float(score), "reason": "" if reason is None else str(reason)}
    if isinstance(returned, Verdict) and returned.claims:
        said["claims"] = [claim.model_dump() for claim in returned.claims]
    return Reply(json.dumps(said))


def _read(reply: Reply) -> Verdict:
    said = json.loads(reply.text)
    return Verdict(**said, raw_score=said["score"], method="function")


def _fields_of(function: Callable[..., Any], name: str) -> dict[str, bool]:
    """Each field that it takes, and whether it must have it."""
    fields: dict[str, bool] = {}
    for it in inspect.signature(function).parameters.values():
        needed = it.default is it.empty
        if it.kind is it.VAR_KEYWORD:
            fields = {name: False for name in FIELDS if name != "messages"} | fields
        elif it.name in FIELDS and it.kind in (it.POSITIONAL_OR_KEYWORD, it.KEYWORD_ONLY):
            fields[it.name] = needed
        elif needed and it.kind is not it.VAR_POSITIONAL:
            raise InputError(
                f"The judge {name} takes {it.name!r}, which no row gives. {suggest(it.name, FIELDS)}"
            )
    if not fields:
        raise InputError(f"The judge {name} takes nothing to judge. Give it a parameter, such as `output`.")
    return fields


def _source(function: Any) -> str:
    if isinstance(function, partial):
        return _source(function.func) + repr((function.args, function.keywords))
    with suppress(OSError, TypeError):  # typed at a prompt, or compiled
        return inspect.getsource(function if inspect.isroutine(function) else type(function))
    return ""


Judges = BaseJudge | Callable[..., Any] | Sequence[BaseJudge | Callable[..., Any]] | None


def as_judges(given: Judges) -> list[BaseJudge]:
    """Each under a name of its own, since verdicts and columns go by name."""
    listed = [] if given is None else given if isinstance(given, list | tuple) else [given]
    judges = list(map(as_judge, listed))
    for at, name in enumerate(made_unique([judge.name for judge in judges], "{name}-{number}")):
        if name != judges[at].name:
            judges[at] = copy(judges[at])
            judges[at].name = name
    return judges
