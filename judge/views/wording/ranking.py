"""What a ranking says."""

from collections.abc import Callable, Iterator, Sequence

from judge.common.text import dollars, one_line, plural
from judge.ranking.report import GridCell, Place, RankedSystem, Ranking
from judge.views.wording.tables import BadgeCell, Cell, FigureCell, Section

MAX_NAMED = 5
RATINGS = "A rating is in log-odds: a lead of 0.4 wins 60% of comparisons. Ranges are 95% intervals."
_METHODS = {
    "winners": "recorded winners",
    "scores": "scores on the same inputs",
    "pairwise": "pairs judged in both orders",
}


def finding(found: Ranking) -> str:
    first, best = found.ranking[0], found.best
    if len(best) == 1:
        text = f"{_name(first.system)} is the best of {len(found.ranking):,}."
    elif len(best) == len(found.ranking):
        text = f"These comparisons cannot tell which of the {len(best):,} is best."
    else:
        text = f"The best is {_listed(best, 'or')}: these comparisons cannot tell which."
    if first.forbidden:
        text += f" But {_name(first.system)} did something forbidden."
    return text


def basis(found: Ranking) -> str:
    text = f"From {_METHODS[found.method]}: {plural(found.comparisons, 'comparison')}"
    left_out = f"; {found.unscored:,} unscored and left out" if found.unscored else ""
    return f"{text} on {plural(found.groups, 'independent input')}{left_out}."


def remarks(found: Ranking) -> Iterator[str]:
    if close := [f"{_name(a)} and {_name(b)}" for a, b in found.not_told_apart]:
        more = f"; and {len(close) - 2 * MAX_NAMED:,} more" if len(close) > 2 * MAX_NAMED else ""
        yield f"Neighbours that cannot be told apart: {'; '.join(close[: 2 * MAX_NAMED])}{more}."
    if reports := [f"{one_line(it.report, 40)} ({_name(it.system)})" for it in found.ranking if it.report]:
        yield f"Reports: {', '.join(reports)}."
    if found.at_equal_length:
        same = [it.system for it in found.at_equal_length] == [it.system for it in found.ranking]
        yield f"With the answers' length taken out, the order {'is the same' if same else 'changes'}."
    if labels := found.labels:
        tau = "undefined" if labels.kendall_tau is None else f"{labels.kendall_tau:.2f}"
        yield f"Against the order by the labels, Kendall's tau is {tau} (1 is the same order)."
        if labels.pairs.value is not None:
            yield f"The winner is the label on {labels.pairs.show('.1%')} of the labelled pairs."
        for better, worse in labels.contradicted[:MAX_NAMED]:
            yield f"By the labels, {_name(better)} is surely better than {_name(worse)}."


def tables(found: Ranking) -> list[Section]:
    return [standings_table(found), _other_orders(found), _grid(found)]


def standings_table(found: Ranking) -> Section:
    scored, score = found.method == "scores", f"{found.score_kind or 'mean'} score".capitalize()
    columns: dict[str, Callable[[RankedSystem], Cell | None]] = {
        "System": lambda it: it.system,
        "Rank": _ranks,
        "Rating": lambda it: FigureCell(it.rating, "+.2f"),
        "Wins": lambda it: None if scored else f"{it.win_rate:.0%} of {it.comparisons:,}",
        "Pass rate": lambda it: None if it.pass_rate is None else FigureCell(it.pass_rate, ".0%"),
        score: lambda it: None if it.mean_score is None else f"{it.mean_score:.2f}",
        "Cost": lambda it: None if it.cost_usd is None else dollars(it.cost_usd),
        "Latency": lambda it: None if it.seconds is None else f"{it.seconds:,.2f} s",
        "Gate": lambda it: it.gate and BadgeCell(it.gate, it.gate),
    }
    if all(it.pass_rate and it.pass_rate.value == it.mean_score for it in found.ranking):
        del columns[score]
    cells = {header: list(map(read, found.ranking)) for header, read in columns.items()}
    kept = {header: [it or "-" for it in column] for header, column in cells.items() if any(column)}
    note = RATINGS
    if "Cost" in kept or "Latency" in kept:
        note += " Cost is the mean for an answer, and latency the median."
    return Section("Ranking", list(kept), list(zip(*kept.values(), strict=True)), note)


def _other_orders(found: Ranking) -> Section:
    orders = {
        "At equal length": found.at_equal_length,
        "By the labels": found.labels and found.labels.ranking,
    }
    places = {title: {it.system: it for it in order} for title, order in orders.items() if order}
    headers = ["System", *(["Length"] if found.at_equal_length else [])]
    rows = []
    for it in found.ranking if places else ():
        row: list[Cell] = [it.system, *([round(it.length or 0)] if found.at_equal_length else [])]
        for by_system in places.values():
            row += [FigureCell(by_system[it.system].rating, "+.2f"), _ranks(by_system[it.system])]
        rows.append(row)
    return Section("Other ratings", [*headers, *(it for title in places for it in (title, "Rank"))], rows)


def _grid(found: Ranking) -> Section:
    """The scenarios on which the candidates differ come first."""
    systems = [it.system for it in found.ranking]

    def alike(scenario: str) -> tuple[bool, bool]:
        statuses = {it.status for it in found.grid[scenario].values()}
        return len(statuses) == 1, statuses == {"passed"}

    rows = [
        [name, *(_cell(found.grid[name].get(it)) for it in systems)] for name in sorted(found.grid, key=alike)
    ]
    return Section("Runs passed, by scenario", ["Scenario", *(one_line(it, 24) for it in systems)], rows)


def _cell(it: GridCell | None) -> Cell:
    if it is None:
        return "-"
    word = "forbidden" if it.forbidden else "" if it.status == "passed" else it.status
    return BadgeCell(it.status, f"{it.passed}/{it.runs} {word}".strip())


def _ranks(place: Place) -> str:
    return str(place.rank_low) if place.rank_low == place.rank_high else f"{place.rank_low}-{place.rank_high}"


def _name(system: str) -> str:
    return one_line(system, 60)


def _listed(names: Sequence[str], word: str) -> str:
    shown = list(map(_name, names[:MAX_NAMED]))
    if len(names) > MAX_NAMED:
        shown.append(f"one of {len(names) - MAX_NAMED:,} more")
    return f"{', '.join(shown[:-1])} {word} {shown[-1]}"
