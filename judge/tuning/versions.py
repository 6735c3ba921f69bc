"""The rubrics that a tuning has tried, with their verdicts and figures. Nothing here calls a model."""

from copy import copy

from judge.common.errors import InputError
from judge.core.rubric import Rubric, Tuned
from judge.core.verdict import Verdict
from judge.evidence.excerpt import cut
from judge.judging.base import BaseJudge
from judge.judging.tuned import tuned_for
from judge.store.tuning import SavedTuning, SavedVersion
from judge.tuning.report import JudgedRow, TuningReport, Version
from judge.tuning.splits import SplitRows
from judge.tuning.verdict_set import VerdictSet, diff

MAX_MISTAKES = 200


class TriedVersions:
    def __init__(
        self,
        judge: BaseJudge,
        saved: SavedTuning,
        rows: SplitRows,
        fixed_bar: float | None,
        seed: int,
        as_used: bool,
    ) -> None:
        self._judge, self._saved, self._rows = judge, saved, rows
        self._fixed_bar, self._seed, self._as_used = fixed_bar, seed, as_used
        self._start = judge.rubric and judge.rubric.with_tuned(None)
        self._tested = _tested(saved) if as_used else None
        self._judges: dict[str, BaseJudge] = {}
        self._verdicts: dict[str, dict[str, Verdict]] = {}
        self._described: dict[tuple[int, int], Version] = {}
        self._non_test_keys = {row.key for row in rows.non_test}

    def __getitem__(self, number: int) -> SavedVersion:
        versions = self._saved.versions()
        if number not in range(len(versions)):
            raise InputError(f"There is no version {number!r}. The latest is {len(versions) - 1}.")
        return versions[number]

    @property
    def current(self) -> SavedVersion:
        return self[self._saved.current]

    def best(self) -> SavedVersion:
        """The one with most validation rows right. On a tie, the one with fewer criteria, then the older."""

        def rank(it: SavedVersion) -> tuple[int, int]:
            return self.verdicts_in_use(it.rubric).count_right(self._rows.validation), -max(
                len(it.rubric.criteria), 1
            )

        return max(self._saved.versions(), key=rank)

    def judge_of(self, rubric: Rubric) -> BaseJudge:
        if (key := rubric.model_dump_json()) not in self._judges:
            judge = self._judge if rubric == self._start else self._judge.with_rubric(rubric)
            self._judges[key] = judge.with_calibration(None)
        return self._judges[key]

    def require_fields(self, rubric: Rubric) -> None:
        for field in self.judge_of(rubric).needs:
            if not any(row.evidence.has(field) for row in self._rows.non_test):
                raise InputError(
                    f"{self._rows.name} has no labelled row with `{field}`, which the rubric {rubric.name!r} "
                    f"needs. Add the column, or name it with --map {field}=COLUMN."
                )

    def verdicts(self, rubric: Rubric) -> dict[str, Verdict]:
        if (fingerprint := self.judge_of(rubric).fingerprint) not in self._verdicts:
            self._verdicts[fingerprint] = self._saved.verdicts(fingerprint)
        return self._verdicts[fingerprint]

    def add_verdict(self, fingerprint: str, key: str, verdict: Verdict) -> None:
        self._verdicts[fingerprint][key] = verdict
        self._saved.add_verdict(fingerprint, key, verdict)
        if key in self._non_test_keys:
            self._described.clear()

    def at_threshold(self, rubric: Rubric) -> VerdictSet:
        if self._fixed_bar is not None:
            return VerdictSet(self.verdicts(rubric), self._fixed_bar)
        return VerdictSet.fitted(self.verdicts(rubric), self._rows.train, self.judge_of(rubric).bar()[0])

    def in_use(self, rubric: Rubric) -> BaseJudge:
        """The judge whose verdicts this version's figures count, with its calibration and its bar."""
        raw = self.judge_of(rubric)
        if self._as_used and self._tested and self._tested.fingerprint == raw.fingerprint:
            judge = copy(self._judge.with_rubric(rubric.with_tuned(self._tested)).with_calibration("auto"))
            judge.min_score = self._tested.min_score
        elif self._as_used and raw.fingerprint == self._judge.fingerprint:
            judge = raw.with_calibration(self._judge.calibration)
            judge.min_score = self._judge.bar(self._fixed_bar)[0]
        else:
            judge = copy(raw)
            judge.min_score = self.at_threshold(rubric).threshold
        return judge

    def to_save(self, rubric: Rubric) -> Rubric:
        """The rubric with all that `judge score` needs to give this version's verdicts."""
        judge = self.in_use(rubric)
        return rubric.with_tuned(tuned_for(judge, judge.calibration, judge.bar()[0]))

    def verdicts_in_use(self, rubric: Rubric) -> VerdictSet:
        """The verdicts of `in_use` on the train and validation rows."""
        if not self._as_used:
            return self.at_threshold(rubric)
        judge = self.in_use(rubric)
        return VerdictSet(self.verdicts(rubric), 0).calibrated(
            judge.calibration, self._rows.non_test, judge.bar()[0]
        )

    def use_tested(self, tuned: Tuned | None) -> None:
        """From now on, the version that was tested has the calibration that it was tested with."""
        self._tested = tuned
        self._described.clear()

    def mistakes(self, rubric: Rubric, most: int | None = MAX_MISTAKES) -> list[JudgedRow]:
        """The train rows that it gets wrong, worst first."""
        judged = self.verdicts_in_use(rubric)
        return list(map(judged.show, judged.mistakes(self._rows.train)[:most]))

    def with_whole_rows(self, report: TuningReport) -> TuningReport:
        """Attaches the whole rows to a stored report's excerpts, except rows that have changed since."""
        rows = {row.position: row for row in self._rows.train}
        for version in report.versions:
            verdicts = self.verdicts_in_use(version.rubric).verdicts
            for it in [*version.fixed, *version.broken, *report.mistakes * (version.number == report.winner)]:
                row = rows.get(it.position)
                unchanged = row and (row.case.name, cut(row.run.output)) == (it.name, it.output)
                if row and unchanged and row.key in verdicts:
                    it.with_row(row.case, row.run, "Judge", verdicts[row.key])
        return report

    def describe_all(self) -> list[Version]:
        return list(map(self.describe, self._saved.versions()))

    def describe(self, version: SavedVersion) -> Version:
        if (key := (version.number, version.calls)) not in self._described:
            parent = self[version.parent or 0].rubric
            now, before, rows = self.verdicts_in_use(version.rubric), self.verdicts_in_use(parent), self._rows
            given = [now.verdicts[row.key] for row in rows.non_test if row.key in now.verdicts]
            unjudged = len(rows.non_test) - len(given)
            self._described[key] = Version(
                **version._asdict(),
                diff=diff(parent, version.rubric),
                threshold=now.threshold,
                train=now.agreement(rows.train, self._seed),
                validation=now.agreement(rows.validation, self._seed),
                fixed=list(map(now.show, now.fixes(before, rows.train))),
                broken=list(map(now.show, before.fixes(now, rows.train))),
                validation_fixed=len(now.fixes(before, rows.validation)),
                validation_broken=len(before.fixes(now, rows.validation)),
                unscored=len(rows.non_test) - len(now.scored(rows.non_test)) - unjudged,
                unscored_why=cut(next((it.reason for it in given if it.score is None), "")),
                unjudged=unjudged,
            )
        return self._described[key]


def _tested(saved: SavedTuning) -> Tuned | None:
    result = saved.last_result()
    return TuningReport.model_validate_json(result).winner_tuned if result else None
