"""The base class of every judge."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from judge.checks.marks import run_checks
from judge.common.digest import digest
from judge.common.errors import InputError
from judge.common.sync import blocking, within
from judge.core.case import Case
from judge.core.rubric import Rubric
from judge.core.run import LogEntry, Message, Run, Step
from judge.core.verdict import Claim, Verdict
from judge.dispatch.dispatcher import Dispatcher
from judge.evidence.evidence import Evidence
from judge.jobs.shared import shared_job
from judge.judging.method import VERSION
from judge.models.base import FREE, Model
from judge.reader import read_chat, read_text
from judge.reports.about import JudgeInfo
from judge.score_map.calibration import Calibration, shipped_calibrations
from judge.score_map.signals import Marks

DEFAULT_MIN_SCORE = 0.7
EARLIER_VERSION = (
    "The calibration of {judge!r} was fitted for version {version} of this judge, so that version is used. "
    "The current one checks each claim of an answer. To move on, run `judge calibrate --save` on your labels "
    "again, without --calibration."
)
CalibrationChoice = Calibration | str | Path | None
"""A Calibration or its file, "auto" for a shipped one if any fits, or None."""


class BaseJudge(ABC):
    """It holds settings and no results, so any number of rows can share it."""

    name: str
    min_score: float | None = None
    needs: Sequence[str] = ()
    """The fields that a row must have."""
    reads_output = True
    """False if it judges something else, such as what was retrieved. A row then needs no `output`."""
    models: Sequence[Model] = ()
    columns: Mapping[str, Callable[[Any], object]] = {}
    """The columns of a file that it finds in `Run.data`, each with a reader that refuses a bad cell."""
    rubric: Rubric | None = None
    notes: Sequence[str] = ()
    """What a person should be told before relying on it."""
    calibration: Calibration | None = None
    uncalibrated = False
    """Calibration was turned off, which also holds for a case's own rubric."""

    @property
    @abstractmethod
    def parts(self) -> dict[str, str]:
        """A digest of each thing that can change its scores, so that a change can be named."""

    @abstractmethod
    async def raw_verdict(self, evidence: Evidence, dispatcher: Dispatcher, sample: int) -> Verdict:
        """The verdict before calibration. Another `sample` number asks the model afresh."""

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.parts, 16)

    async def verdict(self, case: Case, run: Run, job: Dispatcher, sample: int = 0) -> Verdict:
        """The dispatcher is named `job` because that name is public."""
        if run.unread:
            return Verdict(score=None, error="unreadable", reason=run.unread[0])
        evidence = Evidence.of(case, run, self.needs)
        if lacking := [field for field in self.needs if not evidence.has(field)]:
            reason = f"The rubric needs {' and '.join(f'`{field}`' for field in lacking)}, and there is none."
            return Verdict(score=None, error="missing_field", reason=reason)
        verdict = await self.raw_verdict(evidence, job, sample)
        if verdict.claims and not verdict.members:
            verdict = verdict.model_copy(update={"claims": _as_given(verdict.claims, case, run)})
        if self.calibration is None:
            return verdict
        if verdict.members:
            # The row's bar will be on the calibrated scale, and the members' scores are not.
            held = {"min_score": DEFAULT_MIN_SCORE}
            members = [it.model_copy(update=held) if it.min_score is None else it for it in verdict.members]
            verdict = verdict.model_copy(update={"members": members})
        marks = await check_marks(case, run) if self.calibration.has_checks_of(case) else None
        return self.calibration.withhold(self.calibration.apply(verdict, evidence, marks))

    @property
    def can_miss(self) -> bool:
        """Whether it has a required criterion."""
        return self.rubric is not None and any(criterion.required for criterion in self.rubric.criteria)

    def part_for(self, calibration: Calibration) -> "BaseJudge":
        """The judge that a calibration would go to: this one, or a member that it was fitted for."""
        version = self._version_for(calibration)
        return self if version is None else self._at_version(version)

    def _version_for(self, calibration: Calibration) -> int | None:
        """The earlier version that the calibration was fitted for, if it does not fit this one."""
        earlier = range(1, VERSION) if calibration.parts != self.parts else ()
        return next((it for it in earlier if self._at_version(it).parts == calibration.parts), None)

    def _at_version(self, version: int) -> Self:
        other = copy(self)
        other._use_version(version)
        return other

    def _use_version(self, version: int) -> None:  # noqa: B027
        """From here on it scores as that version of its method did. Some judges have only one."""

    def _forget_fingerprint(self) -> None:
        for derived in ("parts", "fingerprint"):
            vars(self).pop(derived, None)

    def with_rubric(self, rubric: Rubric) -> "BaseJudge":
        """The same kind of judge, for a case that has a rubric of its own."""
        raise InputError(f"A case has its own rubric, and the judge {self.name!r} cannot take another.")

    def with_calibration(self, calibration: CalibrationChoice) -> Self:
        """A copy with another calibration, or with none."""
        other = copy(self)
        other._use_calibration(calibration)
        return other

    def _use_calibration(self, choice: CalibrationChoice) -> None:
        """Call it at the end of `__init__`, once `parts` can be worked out."""
        self.uncalibrated = choice is None or choice == "none"
        if choice == "auto":
            chosen = self._shipped_calibration()
        elif self.uncalibrated:
            chosen = None
        elif isinstance(choice, Calibration | str | Path):
            chosen = choice if isinstance(choice, Calibration) else Calibration.load(choice)
            if (version := self._version_for(chosen)) is not None:
                self._use_version(version)
                self.notes = [*self.notes, EARLIER_VERSION.format(judge=self.name, version=version)]
            chosen.require_fit(self.name, self.parts, "The calibration" if chosen is choice else str(choice))
        else:
            raise InputError(f'calibration must be a Calibration, a path, "auto" or None, not {choice!r}.')
        others = [note for note in self.notes if not (self.calibration and note == str(self.calibration))]
        self.calibration, self.notes = chosen, [*others, str(chosen)] if chosen else others

    def _shipped_calibration(self) -> Calibration | None:
        return shipped_calibrations().get(self.fingerprint)

    def bar(self, of_call: float | None = None) -> tuple[float, str]:
        """The `min_score` for a case that sets none, and where it comes from."""
        if self.min_score is not None:
            return self.min_score, "judge"
        if of_call is not None:
            return of_call, "call"
        if self.calibration and self.calibration.threshold is not None:
            return self.calibration.threshold, "calibration"
        return DEFAULT_MIN_SCORE, "default"

    def info(self, min_score: float | None) -> JudgeInfo:
        """What a report keeps about it."""
        bar, source = self.bar(min_score)
        return JudgeInfo(
            name=self.name,
            model=", ".join(dict.fromkeys(model.name for model in self.models)),
            fingerprint=self.fingerprint,
            rubric=self.rubric,
            calibration=self.calibration
            and digest(self.calibration.model_dump(mode="json", exclude={"saw_reference"}), 16),
            min_score=bar,
            min_score_from=source,
        )

    def passes(self, verdict: Verdict) -> bool | None:
        """At this judge's `min_score`, or else its calibration's threshold. None when it is not known."""
        return verdict.passes(self.bar()[0])

    async def ascore(
        self,
        *,
        output: str | None = None,
        input: str | list[Message] | None = None,
        reference: str | list[str] | None = None,
        context: str | list[str] | None = None,
        steps: list[Step] | None = None,
        log: list[LogEntry] | None = None,
        messages: Sequence[Any] | None = None,
        policy: str | None = None,
        store: str | Path | None = None,
        deadline: float | None = None,
    ) -> Verdict:
        """Judges one answer, or a chat. With `store`, the call is saved there, and is not paid for twice.

        `deadline` is the most seconds to wait, retries and all. Past it, the verdict has no score.
        """
        if deadline is not None and not (isinstance(deadline, int | float) and 0 < deadline < math.inf):
            raise InputError(f"deadline must be a number of seconds above 0, not {deadline!r}.")
        if output is None and messages is None and self.reads_output:
            raise InputError(
                f"The judge {self.name!r} reads the answer. Give it as `output`, or a chat as `messages`."
            )
        case = Case(input=input, reference=reference, context=context, policy=policy)
        run = Run(output=output or "", steps=steps, log=log)
        if messages is not None:
            case, run = with_chat(case, run, messages)
        judging = self._single_verdict(case, run, store)
        if (verdict := await (judging if deadline is None else within(deadline, judging))) is not None:
            return verdict
        # A request that was given up may still be billed.
        cost = 0.0 if all(model.price == FREE for model in self.models) else None
        reason = f"No verdict came within the deadline of {deadline:g} s."
        return Verdict(score=None, error="timeout", reason=reason, cost_usd=cost)

    score = blocking(ascore)

    async def _single_verdict(self, case: Case, run: Run, store: str | Path | None) -> Verdict:
        async with shared_job(store) as job:
            verdict = await self.verdict(case, run, job.dispatcher)
        return verdict.held_to(self.bar()[0])


def _as_given(claims: list[Claim], case: Case, run: Run) -> list[Claim]:
    """A judge is not shown blank passages, and `Claim.passage` counts them."""
    context = case.context if run.context is None else run.context
    places = [at for at, text in enumerate(context) if text.strip()] if isinstance(context, list) else []
    moved = {shown: at for shown, at in enumerate(places) if shown != at}
    return [
        it.model_copy(update={"passage": moved[it.passage]}) if it.passage in moved else it for it in claims
    ]


def with_chat(case: Case, run: Run, messages: Sequence[Any]) -> tuple[Case, Run]:
    """The chat gives the input, the output and the steps, where they are not given apart."""
    task, chat = read_chat(messages)
    given = {
        name: value for name in ("output", "steps", "log") if (value := getattr(run, name)) not in (None, "")
    }
    return case.model_copy(update={"input": case.input or task}), chat.model_copy(update=given)


def reply_run(output: str, **trace: Any) -> Run:
    """A model's reasoning is not part of its reply."""
    run = Run(output=output, **trace)
    return run.model_copy(update={"output": read_text(run.output)["output"]})


async def check_marks(case: Case, run: Run) -> Marks:
    """Whether each mark's checks held, where that is known."""
    found = await run_checks(case, run)
    known = {
        mark: findings
        for mark, findings in found.items()
        if not findings or any(it.certain for it in findings)
    }
    return {mark: not findings for mark, findings in known.items()}


def checked_share(name: str, value: Any) -> float | None:
    if value is not None and not (isinstance(value, int | float) and 0 <= value <= 1):
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}.")
    return value
