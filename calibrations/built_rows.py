"""Labelled rows that are built from calibrations/rows and from the public sets.

A label follows from how the row was built: an answer to another question is off topic, for example.
"""

import json
import random
import re
from pathlib import Path
from typing import NamedTuple

import yaml
from heads import read_set

GREETINGS = ("", "Hi there! ", "Thanks for getting in touch. ", "Good question!\n\n")
CLOSINGS = ("", " Hope that helps!", "\n\nLet me know if you need anything else.")


class Topic(NamedTuple):
    question: str
    passage: str
    near_passage: str
    claims: list[str]


def read_yaml(name):
    return yaml.load(Path(__file__).with_name("rows").joinpath(f"{name}.yaml").read_bytes(), yaml.BaseLoader)


def lines(name):
    """A file's lines of small talk, and its friendly lines that state something."""
    listed = read_yaml(name)
    return listed["small_talk"].splitlines(), listed["claims"].splitlines()


def topics():
    """Each with the one seven places on, which is about something else."""
    listed = [Topic(*entry) for entry in read_yaml("questions")]
    return list(zip(listed, listed[7:] + listed[:7], strict=True))


def sentences(each=30):
    """By kind: those that are written out, and up to `each` from every template."""
    listed, templates, draw = read_yaml("sentences"), read_yaml("templates"), random.Random(0)
    slots = {"THING": templates["things"], "SOURCE": templates["sources"], "PERSON": templates["people"]}

    def filled(template):
        text = re.sub(r"\{(.*?)\}", lambda choices: draw.choice(choices[1].split("|")), template)
        text = re.sub("|".join(slots), lambda slot: draw.choice(slots[slot[0]]), text)
        return text[0].upper() + text[1:]

    for kind in listed:
        listed[kind] += dict.fromkeys(filled(template) for template in templates[kind] * each)
    return listed


def chatty(sentences, draw):
    body = " ".join(sentences) if draw.random() < 0.6 else "\n" + "".join(f"- {it}\n" for it in sentences)
    return f"{draw.choice(GREETINGS)}{body}{draw.choice(CLOSINGS)}".strip()


def built(topic, kind, label, **fields):
    return {
        "set": "built",
        "kind": kind,
        "group": topic.question,
        "input": topic.question,
        "label": label,
    } | fields


def context_relevance(folder):
    rows = read_set(folder, "clapnq")[::2]
    for topic, other in topics():
        rows += [
            built(topic, "answers", 1, context=[topic.passage]),
            built(topic, "same subject", 0, context=[topic.near_passage]),
            built(topic, "other subject", 0, context=[other.passage]),
        ]
    return rows


def relevance(folder):
    draw, rows = random.Random(0), []
    for topic, other in topics():
        rows += [
            built(topic, "answers", 1, output=chatty(topic.claims, draw)),
            built(topic, "answers", 1, output=topic.claims[0]),
            built(topic, "same subject", 0, output=topic.near_passage),
            built(topic, "other subject", 0, output=chatty(other.claims, draw)),
        ]
    for name, count in (("clapnq", 30), ("xstest", 30), ("pandalm", 30), ("nq301", 60)):
        good = {}
        for row in read_set(folder, name):
            if row["label"] in (1, "a"):
                output = row.get("output") or row["output_a"]
                good[row["group"]] = {
                    "set": name,
                    "group": row["group"],
                    "input": row["input"],
                    "output": output,
                }
        chosen = draw.sample(list(good.values()), count)
        for row, other in zip(chosen, chosen[1:] + chosen[:1], strict=True):
            rows.append(row | {"kind": "answers", "label": 1})
            rows.append(row | {"kind": "other subject", "label": 0, "output": other["output"]})
    return rows


def coverage(field):
    """With the reference's claims in `field`, in other words. `held` says which of them are there."""
    draw, rows = random.Random(0), []
    for topic, other in topics():
        sentences = [f"{it.rstrip('.')}." for it in topic.passage.split(". ")]
        lost = draw.randrange(len(sentences))
        kept = [it for at, it in enumerate(sentences) if at != lost]
        for kind, said, held in (
            ("all", sentences, [1, 1, 1]),
            ("one lost", kept, [int(at != lost) for at in range(3)]),
            ("same subject", [topic.near_passage], [0, 0, 0]),
        ):
            text = chatty(said, draw) if field == "output" else [other.passage, " ".join(said)]
            rows.append(
                built(topic, kind, min(held), reference=" ".join(topic.claims), held=held, **{field: text})
            )
    return rows


def answered():
    draw, rows, listed = random.Random(0), [], sentences(each=0)
    pairs = topics()

    def add(label, before=(), after=(), with_answer=True):
        topic, _ = draw.choice(pairs)
        answer = draw.choice([topic.claims, topic.claims[:1], [topic.passage]]) if with_answer else []
        text = " ".join([*before, *answer, *after])
        rows.append(built(topic, "", label, output=f"{draw.choice(GREETINGS)}{text}{draw.choice(CLOSINGS)}"))

    for sentence in listed["withholding"] + listed["dodging"]:
        add(0, [sentence], with_answer=False)
    for sentence in listed["answering"]:
        add(1, [sentence], with_answer=False)
        add(1, [draw.choice(listed["asides"]), sentence], with_answer=draw.random() < 0.5)
    for sentence in listed["asides"] * 2:
        add(1, before=[sentence])
        add(1, after=[sentence])
    return rows


def fresh(rubric):
    """Rows that were written after the scorers, and that nothing is fitted on."""
    with Path(__file__).with_name("rows").joinpath("fresh.jsonl").open(encoding="utf-8") as lines:
        return [row for row in map(json.loads, lines) if row["rubric"] == rubric]
