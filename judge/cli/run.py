"""`judge run`."""

import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from judge.cli import exports, flags, output
from judge.common.errors import InputError
from judge.views.terminal.stderr import say

if TYPE_CHECKING:
    from judge.ranking.report import Ranking
    from judge.reports.report import Report
    from judge.running.suites.suite import Suite


@click.command()
@click.argument("suite_file", metavar="SUITE")
@option("--tags", multiple=True, metavar="TAG[,TAG]", help="Only scenarios with one of these tags.")
@option("-k", "words", multiple=True, metavar="TEXT", help="Only scenarios whose name holds this.")
@flags.count("--limit", "Only the first N scenarios.")
@option("--agent", metavar="MODULE:NAME|URL", help="The agent, in place of the suite's.")
@option("--environment", metavar="MODULE:NAME", help="The environment, in place of the suite's.")
@option("--user-model", metavar="NAME", help="The model that plays simulated users.  [default: --model]")
@option("--candidate", "chosen", multiple=True, metavar="NAME", help="Only these of the suite's candidates.")
@flags.switch("--resume", "Keep the runs that the last job on this suite finished.")
@flags.count("--repeats", "How often to run each wording.")
@flags.share("--min-repeat-rate", "The share of repeats that must pass.")
@option("--baseline", metavar="REPORT", help="Compare with a report, a saved file, or `last-good`.")
@flags.reading
@option("--sheet", metavar="NAME", help="The sheet of a workbook of cases.")
@flags.min_pass_rate
@flags.slices
@flags.judge
@flags.job
@exports.files
@flags.as_json
def run(suite_file: str, baseline: str | None, **given: Any) -> None:
    """Run an agent on scenarios, and gate on its replies, steps and log.

    SUITE is a YAML file, a Python file that makes a Suite, or a file with a case in each row, which needs
    --agent. Flags override what it says. A suite with `candidates` runs them all and ranks them; the gate,
    --baseline, --save, --junit and --markdown are those of the first.

    \b
      judge init && judge run suite.yaml
      judge run suite.yaml --tags smoke --repeats 1
      judge run suite.yaml --baseline last-good
      judge run cases.csv --agent http://localhost:8000/chat
    """
    from judge.common.sync import run_blocking
    from judge.reports.comparing import compare
    from judge.running.suites.run_suite import prepare, run_scenarios
    from judge.views.terminal.comparison import comparison_view

    exports.check(given, suite_file, baseline=baseline)
    # What the agent prints must not mix with the report.
    with redirect_stdout(sys.stderr):
        suite = _suite(suite_file, given)
        old = None if baseline is None else _baseline(baseline, suite, given["store"])
        options: Any = {
            **flags.job_options(given),
            "by": list(given["by"]),
            "every_slice": given["every_slice"],
        }
        overrides = flags.overrides(given)
        adjust = partial(flags.adjusted, flags=given)
        prepared = prepare(suite, options, overrides, adjust, resume=given["resume"])
        if len(suite.candidates) > 1:
            from judge.ranking.from_suite import rank_candidates, run_candidates

            reports = run_blocking(run_candidates(suite, *prepared, resume=given["resume"]))
            report, ranking = next(iter(reports.values())), rank_candidates(reports)
        else:
            report, ranking = run_blocking(run_scenarios(suite, *prepared, resume=given["resume"])), None
    comparison = None if old is None else compare(old, report, by=given["by"])

    if given["as_json"]:
        compared = {"comparison": comparison and comparison.model_dump(mode="json")} if baseline else {}
        output.print_json(output.report_json(report) | compared | _ranking_json(ranking))
    else:
        stderr = exports.takes_stdout(given)
        if ranking:
            from judge.views.terminal.ranking import candidates_view

            output.print_view(candidates_view(ranking, reports), stderr=stderr)
        else:
            output.print_report(report, given)
        if comparison:
            output.print_view(comparison_view(comparison, explained=False), stderr=stderr)
    exports.write(given | {"html": None} if ranking else given, report, comparison)
    if ranking:
        exports.write_html(given, ranking)
    output.say_where(report, given["store"], "SCENARIO")
    gates = {report.gate, comparison.gate if comparison else "passed"}
    sys.exit(1 if "failed" in gates else 3 if "inconclusive" in gates else 0)


def _ranking_json(ranking: "Ranking | None") -> dict[str, Any]:
    if ranking is None:
        return {}
    fields = ranking.model_dump(mode="json", include={"ranking", "not_told_apart", "at_equal_length", "grid"})
    return fields | {"ranking_notes": ranking.notes, "total_cost_usd": ranking.cost_usd}


def _suite(file: str, given: flags.Flags) -> "Suite":
    from judge.common.imports import load_object
    from judge.running.suites.suite import Suite

    changes = flags.pick(given, "repeats", "min_repeat_rate", "min_pass_rate", "user_model")
    for key in ("agent", "environment"):
        is_url = str(given[key]).startswith(("http://", "https://"))
        changes[key] = given[key] if is_url or not given[key] else load_object(given[key], Path(file).parent)
    fields = _load(file, changes["agent"], given)
    if (rubrics := flags.rubrics(given)) or given["judge_files"]:
        changes |= {"judge": flags.judges_in_files(given), "rubric": rubrics}
    suite = Suite(**fields | {key: value for key, value in changes.items() if value is not None})
    tags = [tag.strip() for listed in given["tags"] for tag in listed.split(",")]
    suite = suite.select(tags=tags, words=given["words"], candidates=given["chosen"])
    return suite.only(suite.scenarios[: given["limit"]])


def _load(file: str, agent: object, given: flags.Flags) -> dict[str, Any]:
    """The fields of the suite, before the flags change them."""
    from judge.files.promptfoo_checks import replaced_note
    from judge.running.suites.case_rows import holds_cases, read_cases
    from judge.running.suites.suite import Suite

    if not holds_cases(Path(file)):
        return dict(Suite.load(file))
    if agent is None:
        raise InputError(f"{file} holds cases, and names no agent. Add --agent MODULE:NAME, or --agent URL.")
    options: Any = {key: given[key] for key in ("map", "completed", "encoding", "sheet")}
    cases = read_cases(file, options)
    if graded := {kind for case in cases if case.imported for kind in case.imported.for_a_judge}:
        say(replaced_note(graded))
    return {"name": Path(file).stem, "scenarios": cases}


def _baseline(reference: str, suite: "Suite", store: str) -> "Report | None":
    """Found before the run, so that a wrong one costs nothing."""
    from judge.reports.comparing import check_comparable
    from judge.reports.report import LAST_GOOD, Report, last_good

    if reference != LAST_GOOD:
        check_comparable(old := Report.load(reference, store), "run")
        return old
    found = last_good(
        store,
        str(suite.name),
        {case.name for case in suite.scenarios},
        candidate=next(iter(suite.candidates), None),
    )
    if found is None:
        say(f"No report of {suite.name} in {store} has passed yet, so there is nothing to compare with.")
    return found
