"""Runs the same probes on the starting rubric and on the winner."""

from collections.abc import Sequence

from judge.core.rubric import ProbeName
from judge.evidence.evidence import row_key
from judge.probes.changed_answers import ADDING, PROBES, WORDINGS, ProbeAnswers, changed_run, not_applicable
from judge.probes.sampling import ProbeRow, choose_rows
from judge.tuning.report import TOLERATED_SHARE, ProbeChange
from judge.tuning.session import TuningSession
from judge.tuning.splits import SplitRow
from judge.tuning.verdict_set import VerdictSet

ProbeTrials = dict[ProbeName, list[list[SplitRow]]]
"""For each probe and each row, the answers that should not pass."""


def probe_trials(session: TuningSession, most: int) -> ProbeTrials:
    """Uses one train row from each group. Failed rows come first, as only they can be padded into a pass."""
    train = {row.position: row for row in session.rows.train}
    offered = (ProbeRow(it.position, it.case, it.run, it.group, not it.label) for it in train.values())
    picked = choose_rows(offered, session.start.needs, most, session.seed)
    chosen, answers = [train[row.position] for row in picked], ProbeAnswers(picked, WORDINGS, session.seed)
    skipped = {"repeat", *not_applicable(session.start.needs, session.start)}
    if "reference" not in session.start.needs:
        skipped.add("swapped_answer")  # another row's answer could rightly pass, on tone for example
    return {
        name: [
            changed
            for index, row in enumerate(chosen)
            if not (name in ADDING and row.label)
            and (changed := [_answering(row, name, each.output) for each in answers.changed(name, index)])
        ]
        for name in PROBES
        if name not in skipped
    }


def _answering(row: SplitRow, probe: ProbeName, output: str) -> SplitRow:
    row = row._replace(run=changed_run(row.run, probe, output))
    return row._replace(key=row_key(row.evidence), label=False)


def count_fooled(trials: ProbeTrials, start: VerdictSet, winner: VerdictSet) -> dict[ProbeName, ProbeChange]:
    def fooled(judged: VerdictSet, rows: Sequence[list[SplitRow]]) -> int:
        return sum(any(map(judged.passed, answers)) for answers in rows)

    return {
        name: ProbeChange(rows=len(rows), start=fooled(start, rows), winner=fooled(winner, rows))
        for name, rows in trials.items()
        if rows
    }


def easier_to_fool(probes: dict[ProbeName, ProbeChange]) -> list[ProbeName]:
    return [name for name, it in probes.items() if it.winner - it.start > TOLERATED_SHARE * it.rows]
