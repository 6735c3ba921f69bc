"""From a record of comparisons to a ranking."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np

from judge.common.costs import total_cost
from judge.common.errors import InputError
from judge.common.text import one_line, plural
from judge.ranking.outcomes import Outcomes
from judge.ranking.report import LabelAgreement, Method, Place, RankedSystem, Ranking
from judge.reports.report import Report
from judge.reports.score_kinds import shared_kind
from judge.stats.bradley_terry import Games
from judge.stats.ranks import Order, kendall, order
from judge.stats.rates import clustered_rate

FEW_GROUPS = 20


def ranking_of(
    record: Outcomes,
    seed: int,
    method: Method,
    reports: Collection[Report] = (),
    details: Mapping[str, Mapping[str, Any]] | None = None,
    **about: Any,
) -> Ranking:
    """`reports` hold what was judged. `details` has further fields of each system's RankedSystem."""
    about.setdefault("source", ", ".join(dict.fromkeys(it.about.source for it in reports)))
    names, games = list(record.systems), record.judged.games()
    require_joined(names, games, f" {' '.join(record.notes)}" if record.unscored else "")
    found, notes = order(games, seed), list(record.notes)
    ones = np.ones(len(games.a))
    played, won = games.totals(ones, ones), games.totals(games.points, 1 - games.points)
    standings, ratings = [], _ratings(found)
    for place in _places(names, found):
        name, at = place.system, record.systems[place.system]
        standings.append(
            RankedSystem(
                **dict(place),
                rank=1 + int((ratings > ratings[at] + 1e-6).sum()),
                rows=record.rows[name],
                comparisons=int(played[at]),
                win_rate=won[at] / played[at],
                mean_score=fmean(record.scores[name]) if record.scores.get(name) else None,
                forbidden=record.forbidden[name],
                cost_usd=record.mean(name, "cost_usd"),
                seconds=record.median(name, "seconds"),
                length=record.mean(name, "length"),
                **(details or {}).get(name, {}),
            )
        )
    groups = len(np.unique(games.group))
    if groups < FEW_GROUPS:
        notes.append(f"With {plural(groups, 'independent input')}, only a large difference can show.")
    if games.needs_prior():
        notes.append("Some systems never lost to the others, so a small prior keeps the ratings finite.")
    for name, count in (+record.forbidden).items():
        notes.append(f"{one_line(name, 60)} did something forbidden in {plural(count, 'run')}.")
    labels = _agreement(record, found, seed) if record.labelled else None
    if record.labelled and labels is None:
        notes.append("The labelled pairs do not join all the systems, so the labels give no order.")
    neighbours = pairwise(it.system for it in standings)
    return Ranking(
        method=method,
        score_kind=shared_kind(reports) if method == "scores" else None,
        cost_usd=total_cost(it.summary.cost_usd for it in reports),
        spent_usd=total_cost(it.summary.spent_usd for it in reports),
        ranking=standings,
        not_told_apart=[
            (a, b) for a, b in neighbours if found.margin[record.systems[a], record.systems[b]] <= 1
        ],
        at_equal_length=_places(names, order(games, seed, length=True)) if games.longer.any() else [],
        labels=labels,
        comparisons=len(games.a),
        groups=groups,
        unscored=record.unscored,
        notes=notes,
        seed=seed,
        **about,
    )


def require_joined(names: list[str], games: Games, more: str = "") -> None:
    if len(names) < 2:
        raise InputError(
            f"A ranking needs two systems or more, and there is only {_listed(names) or 'none'}."
        )
    sets: dict[int, list[str]] = defaultdict(list)
    for name, number in zip(names, games.sets_that_met(), strict=True):
        sets[number].append(name)
    if len(sets) > 1:
        first, second, *_ = map(_listed, sets.values())
        fix = more or " Give them some of the same inputs, or the same `group`, or a pair between them."
        raise InputError(f"No comparison joins {first} to {second}, so they have no order.{fix}")


def _listed(names: list[str]) -> str:
    return ", ".join([*(repr(one_line(it, 40)) for it in names[:5]), *["..."] * (len(names) > 5)])


def _ratings(found: Order) -> np.ndarray:
    return np.array([it.value for it in found.ratings])


def _places(names: list[str], found: Order) -> list[Place]:
    places = []
    for at, name in enumerate(names):
        low, high = found.rank_range(at)
        places.append(Place(system=name, rating=found.ratings[at], rank_low=low, rank_high=high))
    return sorted(places, key=lambda it: (-round(it.rating.value or 0, 6), it.system))


def _agreement(record: Outcomes, judged: Order, seed: int) -> LabelAgreement | None:
    names, games = list(record.systems), record.labelled.games()
    if games.sets_that_met().any():
        return None
    labelled, ratings = order(games, seed), _ratings(judged)
    reversed_pairs = np.argwhere((labelled.margin > 1) & (ratings[:, None] < ratings))
    return LabelAgreement(
        ranking=_places(names, labelled),
        comparisons=len(games.a),
        kendall_tau=kendall(ratings, _ratings(labelled)),
        pairs=clustered_rate((same, count) for same, count in record.agreements.values()),
        contradicted=[(names[better], names[worse]) for better, worse in reversed_pairs],
    )
