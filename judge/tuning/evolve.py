"""Runs gepa's search. It is synchronous, so it gets a thread and hands each call back to the job's loop."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from judge.core.rubric import Rubric
from judge.judging.prompt import fenced
from judge.tuning.splits import SplitRow
from judge.tuning.step import TuningStep
from judge.tuning.writer import REWRITE, SHOWN_CHARS, Writer, editable

T = TypeVar("T")
ROWS_PER_ROUND = 8
EMPTY_ROUNDS_TO_STOP = 3
_PART = "rubric"


async def evolve(step: TuningStep, writer: Writer, rounds: int) -> None:
    """Each rewrite that does better on the rows of its round becomes a version."""
    from gepa.api import optimize

    session = step.session
    best = session.versions.best()
    judged, train = session.versions.at_threshold(best.rubric), session.rows.train
    mistakes = judged.mistakes(train)
    if not mistakes:
        session.notes.append("The writer had nothing to fix: no train row is a disagreement.")
    if not mistakes or rounds < 1:
        return
    # Add as many correct rows, so that a rewrite which fails or passes everything gains nothing.
    right = sorted((row for row in train if judged.right(row)), key=lambda row: row.key)[: len(mistakes)]
    adapter = _Adapter(step, writer, best.rubric, best.number)
    try:
        await asyncio.to_thread(
            optimize,
            seed_candidate={_PART: editable(best.rubric)},
            trainset=mistakes + right,
            valset=session.rows.validation,
            adapter=adapter,
            reflection_lm=adapter.write,
            reflection_prompt_template=REWRITE,
            reflection_minibatch_size=min(ROWS_PER_ROUND, len(mistakes + right)),
            # gepa can overrun its own call limit, so the job enforces the limit.
            stop_callbacks=[lambda state: state.i + 1 >= rounds or adapter.should_stop()],
            logger=adapter,
            seed=session.seed,
        )
    finally:
        adapter.close()
    if adapter.error:
        raise adapter.error


class _Adapter:
    # Without this attribute gepa logs an error, and gives the seed back as the best.
    propose_new_texts: Any = None

    def __init__(self, step: TuningStep, writer: Writer, seed: Rubric, number: int) -> None:
        self._step, self._session, self._writer = step, step.session, writer
        self._loop = asyncio.get_running_loop()
        self._rubrics, self._numbers = {editable(seed): seed}, {editable(seed): number}
        self._parent, self._empty_rounds, self._closed = editable(seed), 0, False
        self._pending: Future[Any] = Future()
        self.error: Exception | None = None
        """gepa swallows what a writer raises, so it is kept here and raised when gepa has stopped."""

    def evaluate(self, batch: list[SplitRow], candidate: dict[str, str], capture_traces: bool = False) -> Any:
        from gepa.core.adapter import EvaluationBatch

        scores = self._on_loop(self._scores(batch, candidate[_PART])) or [0.0] * len(batch)
        return EvaluationBatch(outputs=scores, scores=scores, trajectories=batch if capture_traces else None)

    async def _scores(self, rows: list[SplitRow], text: str) -> list[float] | None:
        session, rubric = self._session, self._rubrics.get(text)
        if rubric is None:
            return None
        if session.rows.split_of(rows[0].position) == "validation":
            note, parent = f"rewritten by {self._writer.model.name}", self._numbers[self._parent]
            self._numbers[text] = await self._step.attempt(rubric, note, parent)
        await self._step.judge_rows(rubric, rows)
        scores = (session.versions.verdicts(rubric)[row.key].score for row in rows)
        return [
            0.0 if it is None else 1 - (it - row.label) ** 2 for it, row in zip(scores, rows, strict=True)
        ]

    def make_reflective_dataset(
        self, candidate: dict[str, str], eval_batch: Any, components_to_update: list[str]
    ) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        self._parent = candidate[_PART]
        verdicts, records = self._session.versions.verdicts(self._rubrics[self._parent]), []
        for row in eval_batch.trajectories:
            verdict = verdicts[row.key]
            score = "none" if verdict.score is None else f"{verdict.score:.2f} of 1"
            judged = f"Score: {score}\n{fenced('reason', verdict.reason[:SHOWN_CHARS])}"
            records.append({"Row": self._writer.show(row), "Judge": judged})
        return {_PART: records}

    def write(self, prompt: Any) -> str:
        """If the writer gives no rubric, this returns an empty one, which scores 0 and costs no call."""
        rubric = self._on_loop(self._writer.ask(self._step.job, prompt, self._rubrics[self._parent]))
        self._empty_rounds = 0 if rubric else self._empty_rounds + 1
        text = editable(rubric) if rubric else ""
        if rubric:
            self._rubrics.setdefault(text, rubric)
        return f"```\n{text}\n```"

    def _on_loop(self, work: Coroutine[Any, Any, T]) -> T | None:
        if self._closed or self.error:
            work.close()
            return None
        self._pending = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return self._pending.result()  # type: ignore[no-any-return]
        except Exception as error:
            self.error = error
            return None

    def should_stop(self) -> bool:
        return self._closed or self.error is not None or self._empty_rounds >= EMPTY_ROUNDS_TO_STOP

    def close(self) -> None:
        self._closed = True
        self._pending.cancel()

    def log(self, message: str) -> None:
        """gepa's own log is left out: each version is announced as it is made."""
