"""Ranks the systems of one file, in each of the three ways."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from judge.common.errors import InputError
from judge.files.fields import find_column
from judge.files.labels import Scale
from judge.files.read import Table
from judge.files.write import check_fits
from judge.jobs.job import Job
from judge.jobs.options import RankOptions
from judge.judging.base import BaseJudge
from judge.pairs.report import export_pairs
from judge.ranking.answer_pairs import AnswersByTask, use_repeated_ids_as_groups
from judge.ranking.from_pairs import PairJudging, given_pools, read_winners
from judge.ranking.from_scores import rank_rows
from judge.ranking.outcomes import Outcomes
from judge.ranking.report import Ranking
from judge.ranking.standings import ranking_of
from judge.ranking.systems import SIDES, SystemColumns
from judge.running.dataset import Dataset
from judge.running.row_checks import Checks
from judge.running.score import grade_dataset, validate

_WINNER_COLUMNS = ("winner", "judge_winner")


class FileRanker:
    def __init__(
        self, job: Job, table: Table, options: RankOptions, mapped: Mapping[str, str], out: str | Path | None
    ) -> None:
        self._job, self._out, self._seed = job, out, options.get("seed", 0)
        self._max_pairs = options.get("max_pairs")
        self._scale = Scale.of(options.get("scale"), options.get("pass_grade"))
        self.dataset = dataset = Dataset(table, job.store, options, require=())
        self.columns = SystemColumns(dataset.name, dataset.columns, mapped)
        use_repeated_ids_as_groups(dataset)
        if out is not None:
            rows = ((it.place, it.values) for it in dataset.records())
            check_fits(out, dataset.columns, rows, dataset.name)

    def by_winners(self, winner: str | None) -> Ranking:
        usual = (it for it in _WINNER_COLUMNS if find_column(it, self.dataset.columns))
        if (winner := winner or next(usual, None)) is None:
            raise InputError(
                "Name the column of winners with --winner COLUMN, or give a --rubric to judge by."
            )
        record = read_winners(self.dataset, self.columns, self.columns.column(winner, "--winner"))
        record.notes += self.dataset.notes
        return ranking_of(record, self._seed, "winners", source=self.dataset.name)

    async def by_scores(self, judges: Sequence[BaseJudge], checks: Checks | None) -> Ranking:
        if self._max_pairs:
            raise InputError("--max-pairs limits pairwise judging. Add --pairwise.")
        self._require("output")
        read = AnswersByTask(self.dataset, self.columns, self._scale).record
        notes = validate(self.dataset, judges, checks)
        report = await grade_dataset(self._job, self.dataset, judges, notes=notes)
        if self._out is not None:
            report.export(self._out)
        return rank_rows(report, self.columns, self._seed, read)

    async def by_pairs(self, judge: BaseJudge) -> Ranking:
        self._require(*([f"output{side}" for side in SIDES] if self.columns.has_pairs else ["output"]))
        validate(self.dataset, [judge])
        if self.columns.has_pairs:
            record = Outcomes()
            pools, pairs = given_pools(self.dataset, self.columns, record, self._seed)
        else:
            answers = AnswersByTask(self.dataset, self.columns, self._scale)
            record, pools, pairs = answers.record, answers.pools(self._seed), answers.pairs
        judging = PairJudging(self._job, self.dataset, judge, record, self._seed)
        report = await judging.run(pools, pairs, self._max_pairs)
        if self._out is not None:
            export_pairs(report, self._out)
        record.notes += report.summary.notes
        return ranking_of(record, self._seed, "pairwise", [report], report=report.id)

    def _require(self, *fields: str) -> None:
        for field in fields:
            if not self.dataset.layout.has(field):
                name = self.dataset.name
                raise InputError(f"There is no {field} column in {name}. Name it with --map {field}=COLUMN.")
