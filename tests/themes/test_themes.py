import json
from collections import Counter
from pathlib import Path

import pytest
import yaml
from support import cli, read_csv
from support.planted import CLINIC, planted_report, planted_rows

from judge import InputError, Judge, Rubric, Run, ScriptedModel, Suite, find_themes, score_dataset
from judge.evidence.evidence import Evidence, row_key
from judge.store.labels import NewLabel, add_entries

STORE = ".judge/judge.db"


def sizes(found):
    return [(it.name, it.rows) for it in found.themes]


@pytest.mark.parametrize("weights", [(5, 4, 3, 2, 2), (20, 3, 3, 3, 3)])
def test_five_planted_kinds_with_no_key(weights):
    rows = planted_rows(CLINIC, 100, strays=3, weights=weights)
    found, kinds = find_themes(planted_report(rows)), {row["id"]: row["kind"] for row in rows}
    *themes, other = found.themes
    largest = [Counter(map(kinds.get, it.members)).most_common(1)[0] for it in themes]
    assert {kind for kind, _ in largest} == set(CLINIC["kinds"])
    assert sum(count for _, count in largest) >= 0.8 * len(rows)
    assert other.name == "other" and {"r0", "r1", "r2"} <= set(other.members)
    assert sum(it.rows for it in found.themes) == 100
    assert all(len(it.examples) == 3 for it in themes)


def test_plain_texts():
    notes = [
        "Too long and wordy",
        "Very wordy, far too long",
        "Rude tone",
        "The tone is rude",
        "",
        "Wrong date",
    ]
    found = find_themes(notes)
    assert sorted(sorted(it.positions) for it in found.themes) == [[0, 1], [2, 3], [4, 5]]
    assert found["rude-tone"].criterion().weight == -1
    assert (find_themes([]).themes, sizes(find_themes(["one"]))) == ([], [("other", 1)])
    assert sizes(find_themes(["Same fault here"] * 4)) == [("Same fault here", 4)]
    with pytest.raises(InputError, match="list of texts"):
        find_themes("last")


def test_checks_crashes_and_criteria_name_their_own_themes():
    def grades(call):
        right = "no" if "wrong" in call.messages[-1]["content"] else "yes"
        criteria = {"right": {"reason": "", "grade": right}, "kind": {"reason": "", "grade": "yes"}}
        return {"criteria": criteria, "reason": "It is so."}

    rubric = Rubric(name="mine", criteria=[{"name": it, "question": f"{it}?"} for it in ("right", "kind")])
    rows = [{"output": "fine", "contains": f"${at}"} for at in range(4)] + [{"output": "wrong"}] * 3
    rows += [{"output": "", "error": "Timed out"}, {"output": "fine"}]
    assert sizes(find_themes(score_dataset(rows, Judge(rubric, ScriptedModel(grades))))) == [
        ("The reply lacks an expected text", 4),
        ("Fails “right” of mine", 3),
        ("The run did not complete", 1),
    ]


def test_inputs_make_the_themes_when_the_reasons_are_all_alike():
    asked = ["How do I reset my password?", "I forgot my password", "My password is not accepted"]
    asked += ["When will my parcel arrive?", "Track my parcel", "The parcel is late"]
    rows = [{"input": it, "output": f"Reply {at}", "why": "Not correct."} for at, it in enumerate(asked)]
    names = sorted(it.name for it in find_themes(planted_report(rows)).themes)
    assert [name.split(", ")[:2] for name in names] == [
        ["Not correct", "on inputs about parcel"],
        ["Not correct", "on inputs about password"],
    ]


def test_one_reason_on_unrelated_inputs_is_one_theme():
    asked = ["Reset my password", "Where is the parcel?", "Do you sell tea?", "Who is your boss?"]
    rows = [
        {"input": it, "output": f"Reply {at}", "why": "No passage answers"} for at, it in enumerate(asked)
    ]
    assert sizes(find_themes(planted_report(rows))) == [("No passage answers", 4)]


def test_reviewers_notes_and_labels_count():
    rows = [{"output": f"Reply {at}", "why": "Bad." * (at > 3)} for at in range(5)]
    report = planted_report(rows, store=STORE)
    notes = ["Rude tone", "The tone is rude", "Far too long", "Too long", ""]
    for result, note in zip(report, notes, strict=True):
        key, label = row_key(Evidence.of(result.case, result.run)), NewLabel("random", 0, not note)
        add_entries(report.saved.store, key, "me", [label], note)
    found = find_themes(report)
    assert sorted(sorted(it.positions) for it in found.themes) == [[0, 1], [2, 3]]
    assert len(found.notes) == 2


def naming_model(kinds, broken=None):
    def reply(call):
        if call.schema["title"] == "Themes":
            return {
                "themes": [
                    {"name": it, "description": "d", "question": f"Is it {it}?"} for it in ("Wordy", "Format")
                ]
            }
        kind = next(kind for output, kind in kinds.items() if f"\n{output}\n" in call.messages[-1]["content"])
        return {"theme": "nonsense" if kind == broken else kind if kind in ("wordy", "format") else "other"}

    return ScriptedModel(reply)


def test_a_model_names_the_themes_and_assigns_each_row():
    rows = planted_rows(CLINIC, 30)
    kinds = {row["output"]: row["kind"] for row in rows}
    counts, report = Counter(kinds.values()), planted_report(rows)
    found = find_themes(report, model := naming_model(kinds))
    assert (found["wordy"].rows, found["format"].rows, len(model.calls)) == (
        counts["wordy"],
        counts["format"],
        31,
    )
    assert found["wordy"].criterion().question == "Is it Wordy?"
    partly = find_themes(report, naming_model(kinds, broken="privacy"))
    assert (partly.unassigned, partly.complete) == (counts["privacy"], False)
    assert partly["other"].rows == found["other"].rows - counts["privacy"]
    unnamed = find_themes(report, ScriptedModel(lambda _: "no JSON"))
    assert (unnamed.model, unnamed.complete, sizes(unnamed)) == (None, False, sizes(find_themes(report)))


def test_a_theme_becomes_a_tag_a_criterion_and_scenarios():
    planted_report([*planted_rows(CLINIC, 30), {"id": "ok", "output": "Fine.", "why": ""}], store=STORE)
    first = json.loads(cli("themes", "last", "--json", "--out", "tagged.csv", "--html", "t.html").stdout)[
        "themes"
    ][0]
    assert read_csv("tagged.csv")[-1]["judge_theme"] == ""
    assert (
        score_dataset("tagged.csv", checks={"contains": "."}).by("tags")[first["tag"]].rows == first["rows"]
    )
    criteria = [
        {"name": "good", "question": "Good?"},
        *yaml.safe_load(cli("themes", "--criterion", 1).stdout),
    ]
    assert Rubric(name="mine", criteria=criteria).criteria[1].name == first["tag"]
    drafts = yaml.safe_load(cli("themes", "--scenarios", first["tag"]).stdout)
    assert (
        Suite(agent=lambda _: Run(output="Good."), scenarios=drafts).run().by("tags")[first["tag"]].rows == 3
    )
    assert "There is no theme '99'" in cli("themes", "--criterion", 99).stderr
    assert first["tag"] in Path("t.html").read_text()
