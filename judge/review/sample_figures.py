"""The figures of the Results view."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from judge.review.labelling import Labelling, current_entry
from judge.stats.rates import clustered_rate
from judge.store.labels import SETTLED, Entry, random_sample
from judge.views.wording.review import SampleFigures


def sample_figures(labelling: Labelling, entries: Sequence[Entry]) -> SampleFigures:
    verdicts, sample = labelling.verdicts, random_sample(entries, labelling.rows.keys)
    passes = defaultdict[str | int, list[bool]](list)
    agreed = defaultdict[str | int, list[bool]](list)
    for place, label in sample.labels.items():
        passes[group := labelling.rows.groups[place] or place].append(label)
        if verdicts.report is not None and verdicts.outcomes[place].passed is not None:
            agreed[group].append(verdicts.outcomes[place].passed == label)
    return SampleFigures(
        sample=sample,
        report=verdicts.report,
        corrected=verdicts.corrected(sample.labels, labelling.seed).rate,
        alone=clustered_rate((sum(it), len(it)) for it in passes.values()),
        agreement=clustered_rate((sum(it), len(it)) for it in agreed.values()),
    )


def rows_by_rater(labelling: Labelling, entries: Sequence[Entry]) -> dict[str, Counter[bool | None]]:
    """How many rows each rater has as pass, as fail, and as only skipped."""
    each = defaultdict[tuple[str, str], list[Entry]](list)
    for entry in (it for it in entries if it.queue != SETTLED):
        each[entry.rater, entry.key].append(entry)
    counts = defaultdict[str, Counter[bool | None]](Counter)
    for (rater, key), own in each.items():
        counts[rater][current_entry(own).passed] += labelling.copies[key]
    return counts
