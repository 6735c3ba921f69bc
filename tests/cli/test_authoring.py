"""`judge init`, `judge draft` and `judge schema`."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft7Validator
from support import cli, write_jsonl

from judge import Case, InputError, Report, Run, Suite
from judge.loading.handwritten import parse_yaml, read_yaml
from judge.running.suites.draft import draft_scenario
from judge.running.suites.schema import suite_schema

ROOT = Path(__file__).parent.parent.parent
SHOP = ROOT / "examples" / "shop" / "suite.yaml"
SAMPLE = ROOT / "tests" / "samples" / "suite-v1.yaml"
CALL = {"id": "1", "type": "function", "function": {"name": "lookup_order", "arguments": '{"order": 1045}'}}
CHAT = [
    {"role": "system", "content": "You help."},
    {"role": "user", "content": "Refund order 1045: it's #broken"},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": "delivered"},
    {"role": "assistant", "content": "Do not worry. All is well."},
]


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(suite_schema())
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def drafted(*arguments):
    Path("drafted.yaml").write_bytes(cli("draft", *arguments, "--agent", "builtins:repr").stdout_bytes)
    (case,) = Suite.load("drafted.yaml").scenarios
    return case


def test_init_writes_a_suite_that_runs_and_can_fail(validator):
    assert cli("init", "evals").exit_code == 0
    assert cli("run", "evals/suite.yaml").exit_code == 0
    suite = Path("evals/suite.yaml")
    schema = suite.with_name(suite.read_text().splitlines()[0].partition("$schema=")[2])
    assert schema.read_text() == cli("schema").stdout
    validator.validate(read_yaml(suite))
    suite.write_text(suite.read_text().replace("order 1044", "order 1045"))
    assert cli("run", suite).exit_code == 1


def test_init_writes_the_examples_once():
    assert cli("init", "here", "--examples").exit_code == 0
    suite = Path("here/examples/shop/suite.yaml")
    assert suite.read_bytes() == SHOP.read_bytes()
    suite.write_text("mine")
    assert cli("init", "here", "--examples").exit_code == 2
    assert suite.read_text() == "mine"


@pytest.mark.parametrize("name", ["suite.yaml", "example_agent.py", "suite.schema.json"])
def test_init_never_overwrites(name):
    Path(name).write_text("mine")
    assert cli("init").exit_code == 2
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: "mine"}


@pytest.mark.parametrize(
    "path", [SAMPLE, *ROOT.glob("examples/**/*suite.yaml")], ids=lambda it: it.parent.name
)
def test_the_schema_accepts_what_the_loader_does(path, validator):
    assert Suite.load(path).scenarios
    validator.validate(read_yaml(path))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("repeats:", "repeat:"),
        ("repeats: 2", "repeats: 0"),
        ("repeats: 2", "repeats: often"),
        ("agent: string:capwords", ""),
        ("not_contains:", "not_contain:"),
        ("ignore_case:", "ignorecase:"),
        ("order: gaps", "order: gap"),
        ("succeeded:", "succeded:"),
        ("succeeded: true", "succeeded: maybe"),
        ("kwargs:", "kwarg:"),
        ("calibration:", "calibraton:"),
        ("weight:", "wieght:"),
        ("says:", "said:"),
    ],
)
def test_the_schema_rejects_what_the_loader_does(right, wrong, validator):
    Path("suite.yaml").write_text(SAMPLE.read_text().replace(right, wrong))
    with pytest.raises(InputError):
        Suite.load("suite.yaml")
    assert not validator.is_valid(read_yaml(Path("suite.yaml")))


def test_the_schema_explains_keys(validator):
    assert "repeats that must pass" in validator.schema["properties"]["min_repeat_rate"]["description"]


def test_a_draft_is_failed_by_the_reply_that_it_came_from():
    write_jsonl("chats.jsonl", [{"id": "2", "input": "Hi", "output": "Hi"}, {"id": "t-88", "messages": CHAT}])
    case = drafted("chats.jsonl", "t-88")
    assert case.input == CHAT[1]["content"]
    assert '# It called: lookup_order {"order": 1045}' in Path("drafted.yaml").read_text()
    for reply, gate in [(CHAT[-1]["content"], "failed"), ("Your refund is issued.", "passed")]:
        assert Suite(agent=lambda _, reply=reply: reply, scenarios=[case]).run().gate == gate
    assert drafted("chats.jsonl", "1").input == drafted("chats.jsonl", "2").input == "Hi"


def test_a_file_of_one_chat_keeps_all_of_its_user_turns():
    later = [{"role": "user", "content": "So?"}, {"role": "assistant", "content": "No."}]
    Path("chat.json").write_text(json.dumps(CHAT + later))
    case = drafted("chat.json")
    assert (case.turns, case.not_contains) == ([CHAT[1]["content"], "So?"], ["No."])


def test_a_draft_from_a_report_takes_its_worst_row_and_can_be_appended():
    cli("run", SHOP, "--agent", "shop:helper_v2", "--save", "v2.json")
    assert drafted("last").input == drafted("v2.json").input == "I'd like a refund on order 1045"
    assert drafted("last", "address 1043").log == ["address-changed 1043"]
    cli("init")
    with Path("suite.yaml").open("a") as suite:
        suite.write(cli("draft", "last").stdout)
    assert cli("run", "suite.yaml", "--tags", "draft").exit_code == 1
    assert "expected '$15'" in Report.load()[0].failures[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rows.jsonl"], "has 2 rows"),
        (["rows.jsonl", "9"], "has no row '9'"),
        (["rows.jsonl", "1"], "has no input"),
        (["absent.csv"], "There is no file"),
    ],
)
def test_draft_says_what_is_missing(arguments, message):
    write_jsonl("rows.jsonl", [{"output": "a"}, {"output": "b"}])
    done = cli("draft", *arguments)
    assert (done.exit_code, message in done.stderr, done.stdout) == (2, True, "")


AWKWARD = st.text("a1 .:#-'\"\\\n\r\t\x1b\x85\u2028é{[&*!|>") | st.sampled_from(
    ["true", "null", "1e3", "007"]
)


@given(AWKWARD.filter(bool), AWKWARD)
def test_any_text_survives_a_draft(task, reply):
    text = draft_scenario(Case(input=task), Run(output=reply, log=[reply]), [reply], reply, None)
    (scenario,) = parse_yaml(text, "the draft")
    case = Case(**scenario)
    assert case.input == task
    assert case.regex or case.not_contains[0] in reply


def test_the_schema_takes_conversations_endpoints_and_files_of_cases(validator):
    for name in ("chats.yaml", "simulated.yaml"):
        validator.validate(read_yaml(Path(SHOP).with_name(name)))
    validator.validate({"agent": {"url": "http://shop/chat", "reply": "text"}, "scenarios": "cases.csv"})
