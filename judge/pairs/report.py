"""The results of judging pairs of answers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, Field, PlainSerializer, WrapValidator

from judge.common.text import one_line
from judge.core.result import Result
from judge.core.verdict import Winner
from judge.core.viewing import HasPage, HasText
from judge.evidence.task import input_text
from judge.files.write import write_table
from judge.pairs.pair_judge import BOTH_ORDERS, POINTS, AnswerPair
from judge.reports.about import JudgeInfo
from judge.reports.report import Report
from judge.stats.figure import Figure
from judge.stats.rates import clustered_rate
from judge.stats.significance import mcnemar, permutation
from judge.store.scratch import GroupCounts

if TYPE_CHECKING:
    import pandas as pd

_WINNERS: dict[float | None, Winner] = {points: winner for winner, points in POINTS.items()}
_RATES = (
    *("win_rate", "position_bias", "flip_rate", "length_bias", "label_length_bias"),
    *("agreement", "agreement_without_ties"),
)


class Pair(BaseModel, frozen=True, defer_build=True):
    name: str
    group: str | None
    input: str
    output_a: str
    output_b: str
    winner: Winner | None
    """None when the pair could not be judged."""
    orders: tuple[Winner, Winner] | None
    """The pick with `a` shown first, and with `b` first."""
    reason: str
    label: Winner | None
    cost_usd: float | None

    def added_cells(self) -> dict[str, Any]:
        return {
            "judge_winner": self.winner,
            "judge_reason": self.reason,
            "judge_orders_agree": self.orders and self.orders[0] == self.orders[1],
            "judge_cost_usd": self.cost_usd,
        }


class _SavedPairs(Sequence[Pair]):
    """The pairs of a report, read from the store as they are needed."""

    def __init__(self, report: Report) -> None:
        self._report = report

    def __len__(self) -> int:
        return len(self._report)

    def __iter__(self) -> Iterator[Pair]:
        return map(_pair, self._report)

    def __getitem__(self, index: Any) -> Any:
        found = self._report[index]
        return list(map(_pair, found)) if isinstance(index, slice) else _pair(found)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


Pairs = Annotated[
    Sequence[Pair],
    WrapValidator(lambda pairs, validate: pairs if isinstance(pairs, _SavedPairs) else validate(pairs)),
    PlainSerializer(list, return_type=list[Pair]),
]


class PairwiseReport(HasText, HasPage, BaseModel, frozen=True, defer_build=True):
    format: Literal[1] = 1
    name: str | None
    source: str
    judge: JudgeInfo
    rows: int
    wins_a: int
    wins_b: int
    ties: int
    unscored: int
    win_rate: Figure
    """The win rate of `a` among the judged pairs, with a tie as half a win."""
    p_value: float | None
    position_bias: Figure
    """The share of picks that went to the answer shown first. A fair judge has 0.5."""
    flip_rate: Figure
    """The share of pairs whose two orders disagree."""
    length_bias: Figure
    """The share of wins that went to the longer answer."""
    label_length_bias: Figure
    """The same for the labels, since the longer answers may really be the better ones."""
    agreement: Figure
    """The share of labelled pairs on which the winner is the label."""
    agreement_without_ties: Figure
    cost_usd: float | None
    spent_usd: float | None
    notes: list[str]
    pairs: Pairs = Field(repr=False)
    report: str | None = None
    """Its id in the store."""

    @property
    def finding(self) -> str:
        if self.win_rate.value is None:
            return "No pair could be judged."
        rate = f"a's win rate is {self.win_rate.show('.1%')}"
        if self.p_value is None or self.p_value >= 0.05:
            return f"The judge cannot tell a from b: {rate}."
        return (
            f"The judge prefers {'a' if self.win_rate.value > 0.5 else 'b'} (p = {self.p_value:.2g}): {rate}."
        )

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(pair.model_dump() for pair in self.pairs)


def pairwise_report(report: Report) -> PairwiseReport:
    """Builds the report from the stored results of a pairwise job."""
    pairs, notes = _SavedPairs(report), list(report.summary.notes)
    wins, unscored = dict.fromkeys(POINTS, 0), 0
    groups = GroupCounts(2 * len(_RATES))
    for position, pair in enumerate(pairs):
        if pair.winner is None:
            if not unscored:
                name, reason = one_line(pair.name, 40), one_line(pair.reason, 300)
                notes.append(f"The first unscored pair is {name}: {reason}")
            unscored += 1
            continue
        wins[pair.winner] += 1
        numbers = [number for values in _observations(pair) for number in (sum(values), len(values))]
        groups.add(f"group {pair.group}" if pair.group else str(position), numbers)

    def counts(at: int) -> Iterator[tuple[float, int]]:
        return (sums[2 * at : 2 * at + 2] for sums in groups if sums[2 * at + 1])

    return PairwiseReport(
        name=report.about.name,
        source=report.about.source,
        judge=report.about.judges[0],
        rows=len(report),
        wins_a=wins["a"],
        wins_b=wins["b"],
        ties=wins["tie"],
        unscored=unscored,
        p_value=_p_value(partial(counts, 0), wins["a"], wins["b"], report.about.seed),
        cost_usd=report.summary.cost_usd,
        spent_usd=report.summary.spent_usd,
        notes=notes,
        pairs=pairs,
        report=report.id,
        **{name: clustered_rate(counts(at)) for at, name in enumerate(_RATES)},
    )


def export_pairs(report: Report, out: str | Path) -> None:
    columns = list(dict.fromkeys([*report.about.columns, *_pair(report[0]).added_cells()]))
    write_table(out, columns, (cells | _pair(result).added_cells() for cells, result in report.saved.rows()))


def _pair(result: Result) -> Pair:
    answers, (verdict,) = AnswerPair.model_validate(result.run.data), result.verdicts.values()
    picks = [_WINNERS[it.score] for it in verdict.members] if verdict.method == BOTH_ORDERS else None
    return Pair(
        name=result.name,
        group=result.case.group,
        input=input_text(result.case.input),
        output_a=answers.a.output,
        output_b=answers.b.output,
        winner=_WINNERS.get(verdict.score),
        orders=(picks[0], picks[1]) if picks else None,
        reason=verdict.reason,
        label=answers.label,
        cost_usd=verdict.cost_usd,
    )


def _observations(pair: Pair) -> list[Sequence[float]]:
    """What a judged pair adds to each of `_RATES`. It adds nothing to a rate that does not apply to it."""
    longer = len(pair.output_a) - len(pair.output_b)

    def longer_won(pick: Winner | None) -> list[bool]:
        return [(pick == "a") == (longer > 0)] if longer and pick in ("a", "b") else []

    agrees = [pair.winner == pair.label] if pair.label else []
    return [
        [POINTS[pair.winner or "tie"]],
        [pick == first for pick, first in zip(pair.orders or (), "ab", strict=False) if pick != "tie"],
        [pair.orders[0] != pair.orders[1]] if pair.orders else [],
        longer_won(pair.winner),
        longer_won(pair.label),
        agrees,
        agrees if "tie" not in (pair.winner, pair.label) else [],
    ]


def _p_value(
    counts: Callable[[], Iterator[tuple[float, int]]], wins: int, losses: int, seed: int
) -> float | None:
    sizes = {count for _, count in counts()}
    if sizes <= {1}:
        return mcnemar(wins, losses) if sizes else None
    # Summed, not averaged, so that the test is of the same rate that is shown.
    return permutation([points - count / 2 for points, count in counts()], seed)
