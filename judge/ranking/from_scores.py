"""Ranks systems by their graded answers to the same inputs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from judge.common.digest import digest
from judge.common.errors import InputError
from judge.common.text import one_line
from judge.core.result import Result
from judge.ranking.outcomes import Outcomes, SystemAnswer
from judge.ranking.report import GridCell, Ranking
from judge.ranking.standings import ranking_of
from judge.ranking.systems import SystemColumns, task_and_group
from judge.reports.breakdown import break_down
from judge.reports.comparison import ItemResult
from judge.reports.differences import changed_judges
from judge.reports.report import Report


def score_of(result: Result) -> float | None:
    """0 for a run that did not complete or failed a check. Else its lowest score, as all must pass."""
    if result.status == "unscored":
        return None
    if result.status == "incomplete" or False in result.marks.values():
        return 0.0
    known = (it.bounds[0] if it.score is None and it.bounds else it.score for it in result.verdicts.values())
    return min((score for score in known if score is not None), default=float(result.passed))


def _add(record: Outcomes, answer: SystemAnswer, result: Result, task: str, group: str) -> None:
    record.forbidden[answer.system] += bool(result.forbidden)
    if (score := score_of(result)) is not None:
        record.judged.add_score(answer, score, task, group)
        record.scores[answer.system].append(score)
        return
    if not record.unscored:
        why = one_line("; ".join(result.failures), 300)
        record.notes.append(f"The first unscored row is {one_line(result.name, 40)}: {why}")
    record.unscored += 1


def rank_rows(report: Report, columns: SystemColumns, seed: int, read: Outcomes | None = None) -> Ranking:
    """For one report whose rows name their system. `read` already holds their answers and labels."""
    record = read or Outcomes()
    for cells, result in report.saved.rows():
        answer = columns.answer(cells, f"row {result.name}", result.run.output)
        if read is None:
            record.see(answer)
        _add(record, answer, result, *task_and_group(result.case))
    record.notes += report.summary.notes
    slices = break_down(report.saved, report.about, columns.used["system"], test=False).slices
    details = {name: {"pass_rate": it.pass_rate} for name, it in slices.items()}
    return ranking_of(record, seed, "scores", [report], details, report=report.id)


def rank_reports(reports: Mapping[str, Report], mapped: Mapping[str, str], seed: int) -> Ranking:
    """For one report of each system."""
    first, *others = reports.values()
    if any(it.about.kind != first.about.kind for it in others):
        raise InputError("Some of these reports are of rows and some of suites. Rank those of one kind.")
    record, details = Outcomes(), {}
    grid: dict[str, dict[str, GridCell]] = defaultdict(dict)
    for name, report in reports.items():
        about = report.about
        columns = SystemColumns(about.source, about.columns, mapped, system=name)
        for cells, result in report.saved.rows():
            if about.kind == "run":
                answer = SystemAnswer(name, len(result.run.output), result.run.cost_usd, result.run.seconds)
                task, group = digest([result.name, result.wording], 16), result.case.group or result.name
            else:
                answer = columns.answer(cells, f"row {result.name}", result.run.output)
                task, group = task_and_group(result.case, by_name=True)
            record.see(answer)
            _add(record, answer, result, task, group)
        for scenario in report.summary.scenarios:
            item = ItemResult.of_scenario(scenario, about.scenarios[scenario.name] * about.repeats)
            grid[scenario.name][name] = GridCell(**item.model_dump(include=set(GridCell.model_fields)))
        gate = report.gate if report.gated else None
        details[name] = {"pass_rate": report.summary.pass_rate, "report": report.id, "gate": gate}
        record.notes += [f"{name} was graded differently. {it}" for it in changed_judges(first.about, about)]
        record.notes += [f"The job of {name} did not finish."] * (not report.finished)
    return ranking_of(record, seed, "scores", reports.values(), details, grid=grid)


def rank_stored(
    given: Report | Sequence[Report] | Mapping[str, Report], mapped: Mapping[str, str], seed: int
) -> Ranking:
    if isinstance(given, Mapping):
        return rank_reports({str(name): report for name, report in given.items()}, mapped, seed)
    report, *others = reports = [given] if isinstance(given, Report) else given
    if others:
        return rank_reports(_named(reports), mapped, seed)
    if report.about.kind != "score":
        raise InputError(f"Report {report.id} is of one system. Give a report for each system.")
    return rank_rows(report, SystemColumns(f"report {report.id}", report.about.columns, mapped), seed)


def _named(reports: Sequence[Report]) -> dict[str, Report]:
    """By the first thing that tells all of them apart."""
    for field in ("candidate", "name", "agent", "source"):
        names = [getattr(it.about, field) for it in reports]
        if all(names) and len(set(names)) == len(names):
            return dict(zip(names, reports, strict=True))
    ids = [it.id for it in reports]
    if len(set(ids)) < len(ids):
        raise InputError("Nothing tells these reports apart. Give each once, or as {'name': report}.")
    return {f"report {it.id}": it for it in reports}
