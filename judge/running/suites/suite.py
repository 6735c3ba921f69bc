"""Loads a suite, selects among its scenarios, and runs it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from judge.common.errors import InputError, suggest
from judge.common.imports import load_object
from judge.common.sync import blocking
from judge.common.validation import validated
from judge.core.case import Case
from judge.jobs.options import SuiteOptions
from judge.loading.handwritten import of_this_format, read_yaml
from judge.reports.report import Report
from judge.running.suites.definition import SuiteDefinition
from judge.running.suites.run_suite import prepare, run_scenarios


class Suite(SuiteDefinition):
    """What `judge run` and the pytest plugin run, written in YAML or in Python."""

    @classmethod
    def load(cls, path: str | Path) -> "Suite":
        """A YAML file, or a Python file that makes one Suite (`FILE.py:NAME` picks among several)."""
        file, _, name = str(path).partition(".py:")
        path = Path(f"{file}.py" if name else path)
        if path.suffix != ".py":
            data = of_this_format(read_yaml(path), path)
            if isinstance(data, dict) and "providers" in data and "scenarios" not in data:
                raise InputError(
                    f"{path} is a promptfoo configuration, and not a suite. To run its tests, use "
                    f"`judge run {path} --agent MODULE:NAME`. Or use `judge score` on its results file."
                )
            named = {"name": path.stem, **data} if isinstance(data, dict) else data
            return validated(cls, named, str(path), {"folder": path.parent})
        suites = {
            key: value
            for key, value in load_object(f"{path.stem}:__dict__", path.parent).items()
            if isinstance(value, cls) and name in ("", key)
        }
        if len(suites) != 1:
            fix = f"Name one, as in {path}:{next(iter(suites))}" if suites else "Add `suite = Suite(...)`"
            raise InputError(f"{path} has {len(suites) or 'no such'} suites. {fix}.")
        (suite,) = suites.values()
        return suite.model_copy(update={"name": suite.name or path.stem})

    def select(
        self, *, tags: Iterable[str] = (), words: Iterable[str] = (), candidates: Iterable[str] = ()
    ) -> "Suite":
        """Only the scenarios that have one of the tags, and one of the words in their name.

        Only the `candidates` that are named, in that order.
        """
        tags, words, names = ([it] if isinstance(it, str) else list(it) for it in (tags, words, candidates))
        for name in names:
            self.of_candidate(name)
        known = sorted({tag for case in self.scenarios for tag in case.tags})
        for tag in tags:
            if tag not in known:
                raise InputError(f"No scenario has the tag {tag!r}. {suggest(tag, known) if known else ''}")
        chosen = [
            case
            for case in self.scenarios
            if (not tags or set(tags) & set(case.tags))
            and (not words or any(word.casefold() in case.name.casefold() for word in words))
        ]
        if not chosen:
            names = [case.name for case in self.scenarios]
            raise InputError(
                f"No scenario fits {' or '.join(map(repr, words))}. {suggest(words[0], names[:20])}"
            )
        kept = {name: self.candidates[name] for name in names} or self.candidates
        return self.only(chosen).model_copy(update={"candidates": kept})

    def only(self, scenarios: list[Case]) -> "Suite":
        """Some of its scenarios. The report notes that, so that the rest do not look removed."""
        part = self.model_copy(update={"scenarios": scenarios})
        part._left_out += len(self.scenarios) - len(scenarios)
        return part

    async def arun(self, *, resume: bool = False, **options: Unpack[SuiteOptions]) -> Report:
        """`resume` keeps the runs that the last job on this suite and agent finished, and makes the rest."""
        return await run_scenarios(self, *prepare(self, options, resume=resume), resume=resume)

    def run(self, *, resume: bool = False, **options: Unpack[SuiteOptions]) -> Report:
        return blocking(self.arun)(resume=resume, **options)
