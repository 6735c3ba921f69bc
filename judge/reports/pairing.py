"""Which rows or scenarios of two reports are the same, and what each of them asked."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from judge.common.digest import digest
from judge.core.result import Result
from judge.reports.comparison import ItemResult, item_results
from judge.reports.measures import Observed, Runs, shared
from judge.reports.report import Report
from judge.reports.system_prompts import system_prompt
from judge.stats.repeats import Tries

_ID_COLUMN = re.compile(r"(?:: |, | as )id(?:,|$)")
_DIGITS = 12


@dataclass(slots=True)
class ComparedItem:
    """What is kept in memory of one row or scenario. It holds none of a row's text."""

    result: ItemResult
    """A row's lacks its failures."""
    position: int = 0
    runs: tuple[Observed, ...] = ()
    group: str | None = None
    question: int | None = None
    """A hash of what was asked."""
    keys: tuple[str, ...] = ()
    digests: str = ""
    """Of the value that the case has for each of those keys, with spaces between."""

    def case_digests(self) -> dict[str, str]:
        return dict(zip(self.keys, self.digests.split(), strict=True))


class ReportItems:
    """What a comparison needs of one report's results, by the name of the row or scenario."""

    def __init__(self, report: Report) -> None:
        self.report, self._is_suite = report, report.about.kind == "run"
        scenarios = item_results(report) if self._is_suite else ()
        self.items = {name: ComparedItem(result) for name, result in scenarios}
        self.prompts: dict[str, str] = {}
        """A digest of the agent's prompt, for the items that have one."""
        self._prompt_positions: dict[str, int] = {}
        self._row_results: dict[tuple[object, ...], ItemResult] = {}
        for position, result in report.saved.with_positions():
            self._add(position, result)
        self.numbered = (
            not self._is_suite
            and not _ID_COLUMN.search(report.about.layout or "")
            and all(name.isdecimal() for name in self.items)
        )
        """Its rows have no ids, so their names are row numbers."""

    def _add(self, position: int, result: Result) -> None:
        if self._is_suite:
            item = self.items[result.name]
        else:
            # Rows that did the same share one object.
            own = ItemResult.of_row(result).model_copy(update={"failures": []})
            own = self._row_results.setdefault((own.status, own.tries, own.forbidden), own)
            item = self.items.setdefault(result.name, ComparedItem(own))
            item.result, item.position = own, position
        item.runs = shared((*item.runs, Observed.of(result)))
        if result.name not in self.prompts and (prompt := self._prompt_of(result)):
            self.prompts[result.name] = key = sys.intern(digest(prompt, _DIGITS))
            self._prompt_positions.setdefault(key, position)
        if result.repeat == 0 or not item.keys:
            self._add_case(item, result)

    def _add_case(self, item: ComparedItem, result: Result) -> None:
        # A recorded row's context is what that version retrieved, and so is no part of what was expected.
        skipped = {"name", "tags"} if self._is_suite else {"name", "tags", "context"}
        case = result.case.model_dump(mode="json", exclude_defaults=True, exclude=skipped)
        item.question = hash(digest(case.get("input") or case.get("reference")))
        known = item.case_digests()
        case["input"] = [known.get("input"), case.get("input")]  # one digest covers all of its wordings
        known |= {key: digest(value, _DIGITS) for key, value in case.items()}
        item.keys, item.digests = shared(tuple(known)), " ".join(known.values())
        if "group" in known and not self._is_suite:
            item.group = sys.intern(f"group {known['group']}")

    def _prompt_of(self, result: Result) -> str | None:
        return self.report.about.instructions or system_prompt(result)

    def prompt_text(self, key: str | None) -> str | None:
        """From its digest in `prompts`."""
        return key and self._prompt_of(self.report.saved.at(self._prompt_positions[key]))

    def full_result(self, name: str) -> ItemResult:
        """With its failures."""
        item = self.items[name]
        if self._is_suite or item.result.status == "passed":
            return item.result
        return ItemResult.of_row(self.report.saved.at(item.position))

    def group_of(self, name: str) -> str:
        """The rows of one `group` are alike, so they are tested as one item with several runs."""
        return self.items[name].group or name

    def tries(self, names: Iterable[str], groups: Iterable[str]) -> Iterable[Tries]:
        """Adds up the results of these items, with one sum for each of their groups."""
        sums: dict[str, Tries] = {}
        for name, group in zip(names, groups, strict=True):
            it, (passed, unscored, runs) = self.items[name].result, sums.get(group, (0, 0, 0))
            sums[group] = passed + it.passed, unscored + it.unscored, runs + it.runs
        return sums.values()

    def runs(self, names: Iterable[str], groups: Iterable[str]) -> Runs:
        """The runs of these items, by their groups. A row that is alone in its group is not copied."""
        found: dict[str, Sequence[Observed]] = {}
        later: dict[str, list[Observed]] = defaultdict(list)
        for name, group in zip(names, groups, strict=True):
            if group in found:
                later[group] += self.items[name].runs
            else:
                found[group] = self.items[name].runs
        found.update((group, [*found[group], *runs]) for group, runs in later.items())
        return found


def join(old: ReportItems, new: ReportItems) -> dict[str, str]:
    """The old name of each new item. Row numbers say nothing, so rows with no id are joined by question."""
    joined = {name: name for name in new.items if name in old.items}
    if not (old.numbered or new.numbered):
        return joined
    joined = {name: name for name in joined if old.items[name].question == new.items[name].question}
    waiting: dict[int | None, list[str]] = defaultdict(list)
    for name, item in reversed(old.items.items()):
        if name not in joined:
            waiting[item.question].append(name)
    for name, item in new.items.items():
        if name not in joined and waiting.get(item.question):
            joined[name] = waiting[item.question].pop()
    return joined


def changed_cases(joined: Mapping[str, str], old: ReportItems, new: ReportItems) -> dict[str, list[str]]:
    """By the keys that changed: the items in which they did."""
    names_by_keys: dict[str, list[str]] = defaultdict(list)
    for name, old_name in joined.items():
        before, after = old.items[old_name].case_digests(), new.items[name].case_digests()
        if before and after and before != after:
            keys = [key for key in before | after if before.get(key) != after.get(key)]
            names_by_keys[", ".join(sorted(keys))].append(name)
    return names_by_keys
