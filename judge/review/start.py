"""What the rubric editor starts from when no flag names a rubric: a report's judge, or the baseline."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from judge.common.errors import InputError
from judge.core.rubric import Rubric
from judge.judging.base import BaseJudge
from judge.models.base import Model
from judge.reports.about import JudgeInfo
from judge.reports.report import Report
from judge.tuning.tuning import BASELINE

MakeJudge = Callable[[Rubric, str | None], BaseJudge]
"""From a rubric, and the model to use unless the command names one."""


class Start(NamedTuple):
    judge: BaseJudge | None
    """None when there is no one rubric to edit, as with several judges or a panel."""
    writer: Model | None = None
    notes: Sequence[str] = ()
    from_report: bool = False

    @property
    def is_baseline(self) -> bool:
        return self.judge is not None and self.judge.rubric == BASELINE


def find_start(
    judges: Sequence[BaseJudge],
    report: Report | None,
    make: MakeJudge,
    writer: Model | None,
    has_server: bool,
) -> Start:
    """The writer is the judge's own model unless one is given, or it is the embedded one."""
    if judges:
        start = Start(judges[0] if len(judges) == 1 and judges[0].rubric else None)
    else:
        start = _of_report(report, make, has_server)
    if start.judge is None:
        return start
    notes = [*start.notes, *(_differences(start.judge, report) if report and not start.is_baseline else ())]
    chatting = (model for model in start.judge.models if model.chats)
    return start._replace(writer=writer or next(chatting, None), notes=notes)


def _of_report(report: Report | None, make: MakeJudge, has_server: bool) -> Start:
    named = [it for it in report.about.judges if it.rubric] if report else []
    if report is None or not named:
        return Start(make(BASELINE, None))
    info, notes = named[0], []
    assert info.rubric is not None
    try:
        judge = _as_in(info, make(info.rubric, info.model.partition(", ")[0]))
    except InputError as error:
        why = f"The rubric of report {report.id} cannot be used here. {error}"
        return Start(make(BASELINE, None), notes=[why])
    if named[1:]:
        notes.append(f"This is the first of the report's rubrics, {info.name}. For another, give --rubric.")
    if not has_server and any(model.remote for model in judge.models):
        notes.append(
            f"A report does not record its server, so a run here goes to the provider of {info.model}. "
            "If you scored with --api-base, start again with it."
        )
    return Start(judge, notes=notes, from_report=True)


def _as_in(info: JudgeInfo, judge: BaseJudge) -> BaseJudge:
    """With the report's name and bar, and with no calibration if it had none."""
    if judge.fingerprint != info.fingerprint:
        return judge
    if info.calibration is None and judge.calibration:
        judge = judge.with_calibration(None)
    judge.name = info.name
    if judge.min_score is None and judge.info(None).calibration == info.calibration:
        judge.min_score = info.min_score if judge.bar()[0] != info.min_score else None
    return judge


def _differences(judge: BaseJudge, report: Report) -> list[str]:
    own = judge.info(None)
    of_report = [(it.fingerprint, it.calibration) for it in report.about.judges]
    if (own.fingerprint, own.calibration) in of_report:
        return []
    return [
        f"Version 0 is not quite the judge of report {report.id}, whose verdicts are shown under Label and "
        "Results. To make them the same, start again with the flags that you scored with, such as "
        "--calibration or --instructions."
    ]
