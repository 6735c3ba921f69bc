"""Ranks systems by the winners of pairs: recorded ones, or those that a judge picks."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from judge.common.errors import InputError
from judge.common.text import one_line
from judge.core.case import Case
from judge.core.run import Run
from judge.files.read import Record
from judge.jobs.job import Graded, Job
from judge.judging.base import BaseJudge
from judge.pairs.pair_judge import POINTS, AnswerPair, PairJudge
from judge.pairs.sources import PairRow, pair_cells, pair_of, with_own_context
from judge.ranking.answer_pairs import Matchup, recorded_pairs
from judge.ranking.choosing import Chooser, SystemPair
from judge.ranking.outcomes import Comparisons, Outcomes
from judge.ranking.standings import require_joined
from judge.ranking.systems import SystemColumns
from judge.reports.report import Report
from judge.running.dataset import Dataset
from judge.running.grade import grade
from judge.store.sheets import spool, spooled_row

PAIRS_PER_SYSTEM = 100
COLUMNS = ["id", "group", "input", "system_a", "system_b", "output_a", "output_b", "label"]
_WINNERS = {points: winner for winner, points in POINTS.items()}


def read_winners(dataset: Dataset, columns: SystemColumns, winner: str) -> Outcomes:
    record, blank = Outcomes(), 0
    for match, points in recorded_pairs(dataset, columns, record, winner):
        record.add_winner(match.a.answer, match.b.answer, match.group, points, match.label)
        blank += points is None
    if not record.judged:
        raise InputError(f"No row of {dataset.name} has two systems and a winner in {winner!r}.")
    if blank:
        record.notes.append(f"Rows with no winner in {winner!r} are left out: {blank:,}.")
    return record


def given_pools(
    dataset: Dataset, columns: SystemColumns, record: Outcomes, seed: int
) -> tuple[Mapping[SystemPair, Iterator[Matchup]], int]:
    """The pairs of a file that has two answers a row, and how many they are."""
    pools: dict[SystemPair, list[Matchup]] = defaultdict(list)
    planned = Comparisons(record.systems)
    for match, _ in recorded_pairs(dataset, columns, record):
        a, b = match.a.answer, match.b.answer
        first, second = sorted(record.systems[it.system] for it in (a, b))
        pools[first, second].append(match)
        planned.add_pair(a, b, 0.5, match.group)
    require_joined(list(record.systems), planned.games())
    for matches in pools.values():
        random.Random(seed).shuffle(matches)
    return {systems: iter(it) for systems, it in pools.items()}, sum(map(len, pools.values()))


class PairJudging:
    """Judges the pairs that a Chooser picks, as one report of pairs, and adds the outcomes to the record."""

    def __init__(self, job: Job, dataset: Dataset, judge: BaseJudge, record: Outcomes, seed: int) -> None:
        self._job, self._dataset, self._record, self._seed = job, dataset, record, seed
        self._judges = [PairJudge(judge)]
        self._asked: list[Matchup] = []
        self._points: dict[int, float | None] = {}
        self._capped = False

    async def run(
        self, pools: Mapping[SystemPair, Iterator[Matchup]], pairs: int, limit: int | None
    ) -> Report:
        job, record = self._job, self._record
        budget = min(pairs, limit or PAIRS_PER_SYSTEM * len(record.systems))
        chooser = Chooser(pools, len(record.systems), budget, self._seed)
        about: dict[str, Any] = {**self._dataset.about, "planned": budget, "columns": COLUMNS}
        described = job.describe(self._judges, self._dataset.notes, kind="pairwise", seed=self._seed, **about)
        report = await job.report(described, (), self._grade, rounds=self._rounds(chooser))
        cells = ((at, f"pair {at + 1}", self._cells(at)) for at in range(len(self._asked)))
        report.saved.set_sheet(spool(job.store, cells)[0])
        # Every label counts towards the labels' own order, whether or not its pair was judged.
        for match in (it for pool in pools.values() for it in pool if it.label is not None):
            record.add_winner(match.a.answer, match.b.answer, match.group, None, match.label)
        if len(self._asked) < pairs:
            why = "the cap on cost was reached" if self._capped else "--max-pairs sets how many"
            why = "the order was then settled" if chooser.settled else why
            record.notes.append(f"Judged {len(self._asked):,} of the {pairs:,} possible pairs: {why}.")
        return report

    def _rounds(self, chooser: Chooser[Matchup]) -> Iterator[Sequence[int]]:
        for matches in chooser.rounds(self._record.judged):
            chosen = range(len(self._asked), len(self._asked) + len(matches))
            self._asked += matches
            yield chosen
            # In the order of asking, not of answering, so that a second run draws the same resamples.
            for number, it in zip(chosen, matches, strict=True):
                self._record.add_winner(it.a.answer, it.b.answer, it.group, self._points[number], it.label)
            if self._capped:
                return

    async def _grade(self, number: int) -> Graded:
        row = self._pair(number)
        result = await grade(row.case, row.run, self._judges, self._job.dispatcher, 0)
        (verdict,) = result.verdicts.values()
        answers = row.run.data
        # A system must not gain by crashing on the inputs that it would lose.
        finished = 0.5 + (answers.a.completed - answers.b.completed) / 2
        self._points[number] = verdict.score if answers.a.completed and answers.b.completed else finished
        self._capped = self._capped or verdict.error == "budget"
        if self._points[number] is None:
            if not self._record.unscored:
                self._record.notes.append(f"The first unscored pair: {one_line(verdict.reason, 300)}")
            self._record.unscored += 1
        return Graded(number, result, row.case.group)

    def _pair(self, number: int) -> PairRow:
        match, dataset = self._asked[number], self._dataset
        rows = [Record(*spooled_row(dataset.store, dataset.sheet, it.position)) for it in (match.a, match.b)]
        (case, first), (other, second) = map(dataset.layout.read, rows)
        if match.a.position == match.b.position:
            a, b = pair_of(dataset.layout, rows[0], first)
            name = case.name
        else:
            a, b = with_own_context(case, first), with_own_context(other, second)
            name = f"{case.name} against {other.name}"
        asked = case.model_dump(include={"input", "reference", "context", "policy"})
        task = Case(name=name, group=match.group, **asked)
        label = None if match.label is None else _WINNERS[match.label]
        return PairRow(number, task, Run(data=AnswerPair(a=a, b=b, label=label)))

    def _cells(self, number: int) -> dict[str, Any]:
        match, row = self._asked[number], self._pair(number)
        systems = {"system_a": match.a.answer.system, "system_b": match.b.answer.system}
        return pair_cells(row) | systems | {"group": match.group, "label": row.run.data.label}
