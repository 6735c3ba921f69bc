"""What every step of a tuning works on: the judge, the rows, the versions, and what has been spent."""

from judge.common.digest import digest
from judge.common.errors import InputError
from judge.files.labels import Scale
from judge.files.read import Source, read_table
from judge.jobs.job import Job
from judge.judging.base import BaseJudge
from judge.store.shown import shown_keys
from judge.store.tuning import SavedTuning
from judge.tuning.options import TuningOptions
from judge.tuning.proof import detectable_gain
from judge.tuning.report import Plan
from judge.tuning.splits import SplitRow, SplitRows
from judge.tuning.versions import TriedVersions


class TuningSession:
    def __init__(self, judge: BaseJudge, source: Source, options: TuningOptions) -> None:
        if not isinstance(judge, BaseJudge) or judge.rubric is None:
            raise InputError("Tuning takes one Judge with a rubric, and then the rows.")
        if not options.get("cache", True):
            raise InputError("A tuning judges nothing twice. To ask the model afresh, give another --store.")
        self.judge, self.options, self.seed = judge, options, options.get("seed", 0)
        self.start = judge.rubric.with_tuned(None)
        self.model = judge.info(None).model
        self.fixed_bar = options.get("min_score") if judge.min_score is None else judge.min_score
        scale = Scale.of(options.get("scale"), options.get("pass_grade"))
        table = read_table(source, encoding=options.get("encoding", "utf-8"))
        job = Job(options, [judge])  # it refuses bad options
        self.store, self.say = job.store, job.say
        self.rows = SplitRows(table, self.store, options, scale)
        origin = [self.start.model_dump(exclude_defaults=True), self.model, table.path and table.path.name]
        name = options.get("name") or f"{judge.name}-{digest(origin, 6)}"
        self.saved = SavedTuning(self.store, name, self.start)
        self.versions = TriedVersions(
            judge, self.saved, self.rows, self.fixed_bar, self.seed, options.get("as_used", False)
        )
        if self.versions[0].rubric != self.start:
            raise InputError(
                f"The tuning {name!r} started from another rubric. Give that one and try this one as a "
                "version (--try), or choose another --name."
            )
        self.calls, self.notes = 0, list[str]()
        self.spent_usd: float | None = 0.0

    def plan(self) -> Plan:
        sizes = self.rows.sizes()
        lacking = [split for split, size in sizes.items() if not 0 < size.passes < size.rows]
        problem = (
            f"Each split needs rows labelled pass and rows labelled fail, and {' and '.join(lacking)} "
            f"{'lack' if lacking[1:] else 'lacks'} them. Label more rows, or see --map label=COLUMN."
        )
        return Plan(
            name=self.saved.name,
            source=self.rows.name,
            splits=sizes,
            detectable_gain=detectable_gain(sizes["test"].rows, sizes["test"].groups),
            shown=len(self.shown_rows()),
            tested=len(self.tested_rows()),
            problem=problem if lacking else None,
            notes=self.rows.notes,
        )

    def shown_rows(self) -> list[SplitRow]:
        """The test rows that a report has listed, or that a version has as examples."""
        keys, versions = shown_keys(self.store), self.saved.versions()
        examples = {(it.input or "", it.output) for version in versions for it in version.rubric.examples}
        return [
            it for it in self.rows.test if it.key in keys or (it.evidence.input, it.run.output) in examples
        ]

    def tested_rows(self) -> list[SplitRow]:
        keys = self.saved.tested_keys()
        return [row for row in self.rows.test if row.key in keys or row.group in keys]
