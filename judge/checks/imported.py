"""Handles the assertions of another tool's test that could not be turned into ordinary checks."""

from collections.abc import Iterator

from judge.checks.finding import Finding, quoted
from judge.core.expectations import Imported
from judge.core.run import Run


def check_imported(imported: Imported, run: Run, *, judged: bool) -> Iterator[Finding]:
    for kind in imported.unchecked:
        message = (
            f"the assertion {kind!r} cannot be checked here. "
            "Remove it, or leave out all assertions with --map assert="
        )
        yield Finding(message, certain=False, check="assert")
    if judged:
        return
    for kind in imported.for_a_judge:
        yield Finding(f"the assertion {kind!r} needs a judge. Give a rubric", certain=False, check="assert")
    for text in imported.equals:
        if run.output.strip() != text.strip():
            yield Finding(
                f"expected the reply to be {quoted(text)}, found {quoted(run.output)}", check="assert"
            )
