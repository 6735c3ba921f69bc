"""A linear model of whether a text is small talk, for the wordings that no list holds.

calibrations/fit_small_talk.py fits it. Its functions block while the embedding model runs.
"""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from judge.judging.embedded.claims.terms import words
from judge.judging.embedded.head import chance_of
from judge.judging.embedded.linear.coefficients import Weights
from judge.judging.embedded.linear.features import Features, read_text
from judge.judging.embedded.values.find import find_values

WEIGHTS = Path(__file__).with_suffix(".json")
SURE = 0.92
"""Out of fold, about 1% of the friendly lines that state something reach this chance."""
DOUBTFUL = 0.2
"""Under this chance, a listed courtesy is checked all the same."""
LONGEST = 20
"""Words. The phrases of a longer text are not all read."""
_SHORTEST_CLAIM = 3
_CODE = re.compile(r"[`|/\\=<>{}\[\]@#$]|\w_\w| --?\w")
_NO_VALUE = re.compile(r"\ba [A-Z][a-z]+day\b|\b(?:no|the|this|that|little) one\b")


def states_nothing(sentence: str) -> bool:
    """Whether the model is sure that it states nothing. With a figure, date or code, it never is."""
    if len(words(sentence)) > LONGEST or _CODE.search(sentence) or find_values(_NO_VALUE.sub("it", sentence)):
        return False
    return _chance(sentence) >= SURE


def reads_as_claim(clause: str) -> bool:
    """A word or two, such as "Yes" or "In short", cannot be judged apart from their sentence."""
    return len(words(clause)) >= _SHORTEST_CLAIM and _chance(clause) < DOUBTFUL


def features_of(text: str) -> Features:
    read = read_text(text.strip())
    return replace(read, phrases={"opening": read.phrases["opening"]}, numbers={})


def _chance(text: str) -> float:
    return chance_of(_weights().log_odds(features_of(text)))


@cache
def _weights() -> Weights:
    return Weights.model_validate_json(WEIGHTS.read_bytes())
