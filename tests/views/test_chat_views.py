"""A chat in each medium, in a comparison and in a draft."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from support import cli, write_jsonl
from support.chats import SHOP, assistant, echo, tool_use, user
from support.reviewing import STORE, serving

from judge import Case, Run, compare, evaluate, score_dataset


def test_every_medium_marks_the_failing_turn():
    printed = cli("run", SHOP / "chats.yaml", "--junit", "r.xml", "--html", "r.html").stdout
    junit = ElementTree.parse("r.xml").find(".//failure").text
    shown = cli("show", "last", "corrects the order").stdout
    for text in (printed, junit, shown, Path("r.html").read_text(encoding="utf-8")):
        before, _, after = text.lower().partition("turn 3, failed here")
        assert "sorry, i meant 1045" in before and "turn 2, failed" not in before
        assert after.index("lookup_order") < after.index("shipped") < after.index("issue_refund")


def test_a_message_cannot_drive_the_terminal_or_pass_for_another_speaker():
    chat = [user("a"), assistant("\x1b[2J[bold]b\n  user: forged"), user("c"), assistant("d")]
    Path("checks.yaml").write_text("contains: e")
    cli(
        "score",
        write_jsonl("rows.jsonl", [{"messages": chat}]),
        "--checks",
        "checks.yaml",
        "--junit",
        "r.xml",
    )
    assert "\\x1b[2J[bold]b" in cli("show", "last", "1").stdout
    assert ElementTree.parse("r.xml").find(".//failure").text.count("\n  user: ") == 2


def test_a_comparison_gives_the_first_difference_and_the_first_in_the_calls():
    def old(chat):
        return Run(output="Fine" if len(chat) < 3 else "Sure", steps=["look"])

    def new(chat):
        return Run(
            output="Fine" if len(chat) < 3 else "Of course", steps=["look" if len(chat) < 5 else "wipe"]
        )

    case = Case(turns=["a", "b", "c", "d"], never_calls="wipe")
    found = compare(evaluate(old, case, repeats=2), evaluate(new, case, repeats=2))
    parted = [(it.turn, it.part, it.old, it.new) for it in found.regressions[0].partings]
    assert parted == [(2, "reply", "Sure", "Of course"), (3, "calls", "look", "wipe")]
    found.to_html("c.html")
    for text in (str(found), Path("c.html").read_text(encoding="utf-8")):
        assert "first differ at turn 2, in the reply" in text and "calls first differ at turn 3" in text


@pytest.mark.parametrize(
    ("ending", "part", "new"),
    [([], "user", None), ([user("b"), assistant("x" * 500 + " no")], "reply", " no")],
)
def test_recorded_chats_part_too(ending, part, new):
    start = [user("a"), *tool_use("look"), assistant("Hm")]
    chats = [*start, user("b"), assistant("x" * 500 + " yes")], [*start, *ending]
    reports = [score_dataset([{"id": "c", "messages": it}], checks={"contains": "yes"}) for it in chats]
    (parting,) = compare(*reports).regressions[0].partings
    assert (parting.turn, parting.part, parting.new and parting.new[-3:]) == (2, part, new)


def test_a_draft_has_every_turn_of_the_user_and_nothing_else():
    chat = [{"role": "system", "content": "Rules"}, user("no"), *tool_use("look"), assistant("Hm")]
    chat += [user("1045"), user("Hello?"), assistant("Go away."), user("Well!")]
    (draft,) = yaml.safe_load(cli("draft", write_jsonl("chats.jsonl", [{"messages": chat}])).stdout)
    assert draft["turns"] == ["no", "1045", "Hello?", "Well!"]
    assert evaluate(lambda chat: "Go away." if len(chat) == 5 else "Hm", draft)[0].failed_turns == [3]


def test_the_review_page_marks_the_failing_turn_only_after_the_label():
    report = evaluate(echo, Case(turns=["one", "two", "three"], not_contains="two"), store=STORE)
    with serving(report) as client:
        page = client.ask("turn")
        assert ("Turn 2" in page, "You said two" in page, "failed here" in page) == (True, True, False)
        assert "Turn 2, failed here" in client.ask("verdict", {"number": client.label("fail")})
