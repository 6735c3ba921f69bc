"""Compares an answer with a reference of a sentence or more. Nothing here is fitted."""

import asyncio

from judge.judging.embedded import embeddings
from judge.judging.embedded.claims.terms import is_negated
from judge.judging.embedded.correctness.choices import opening_polarity
from judge.judging.embedded.correctness.matching import Text, match
from judge.judging.embedded.correctness.prepared_row import PreparedRow, sentences_of
from judge.judging.embedded.head import chance_of
from judge.judging.embedded.scorer import Entails
from judge.judging.embedded.values.equality import gives, is_among
from judge.judging.embedded.values.value import Value

MOST_STATEMENTS = 12
_SAME_SUBJECT = 0.5
_SAME_WORDS = 0.7
_WHOLE_CHARS = 600
_CONTRADICTS = 0.1
_MOST_SENTENCES = 40
_RELATED, _SAME_MEANING = 0.2, 0.6
_DENIED = -2.5
"""The model seldom affirms "It is not true that ...", so these log-odds already mark a denial."""
_ASKS_FOR_A_NAME = frozenset(("who", "where", "which"))


def long_conflict(row: PreparedRow, reference: Text) -> tuple[Value, Value] | None:
    """A value that differs where the answer speaks of the same thing. Other figures are extra detail."""
    for statement in _statements(reference):
        shares = [_share(statement, sentence) for sentence in row.sentences]
        for sentence, share in zip(row.sentences, shares, strict=True):
            is_alike = share == max(shares) and (share >= _SAME_SUBJECT or statement.text == reference.text)
            is_compared = (is_alike or len(row.sentences) == 1) and row.conflict(statement)
            if is_compared and (conflict := row.conflict(statement, sentence.values)):
                return conflict
    return None


async def long_chance(row: PreparedRow, reference: Text, entails: Entails) -> tuple[float, Text]:
    """The chance that the answer is right, and the statement of the reference that decided it.

    The answer must give the statement that is most relevant to the question, or most of the others, and
    contradict none.
    """
    wanted = _statements(reference)[:MOST_STATEMENTS]
    excerpts = [row.excerpt(statement) for statement in wanted]
    main = max(range(len(wanted)), key=lambda at: _share(row.question, wanted[at]) + 0.3 * (at == 0))
    asked = f"{row.question.text} " if row.question.text else ""
    pairs = [(asked + _respelt(given, it), it.text) for given, it in zip(excerpts, wanted, strict=True)]
    forward = await entails(pairs)

    # A short answer is right if it follows from the reference, and says enough.
    nearest = [max(row.sentences, key=lambda it: _closeness(statement, it)) for statement in wanted]
    doubted = [at for at in range(len(wanted)) if forward[at] < 1 and _tells(row, wanted[at], nearest[at])]
    context = [reference.text if len(reference.text) < _WHOLE_CHARS else it.text for it in wanted]
    backward = await entails([(asked + context[at], _respelt(nearest[at], wanted[at])) for at in doubted])
    odds = list(forward)
    for at, follows in zip(doubted, backward, strict=True):
        statement, said = wanted[at], nearest[at]
        # The sentence is on this statement's subject, but neither entails nor follows from the reference.
        gives_any = any(it is said and odd > 0 for it, odd in zip(nearest, odds, strict=True))
        is_on_subject = len(wanted) > 1 and _share(statement, said) >= _SAME_SUBJECT / 2
        says_otherwise = is_on_subject and follows < -3 and not gives_any
        if follows < 0 and forward[at] < -2 and (_restates(statement, said) or says_otherwise):
            return chance_of(max(follows, forward[at])), statement
        if _says_enough(row, statement, said):
            odds[at] = max(odds[at], follows - 1)
    lacking = [it for it, odd in zip(wanted, odds, strict=True) if odd < -2]
    if len(wanted) > 1 and (denied := await _contradicted(row, reference, lacking, entails)):
        return _CONTRADICTS, denied
    median = sorted(odds)[(len(odds) - 1) // 2]
    return chance_of(max(odds[main], median) + 1), wanted[main]


async def _contradicted(
    row: PreparedRow, reference: Text, lacking: list[Text], entails: Entails
) -> Text | None:
    """A statement that the answer does not merely leave out, but denies, perhaps in quite other words."""
    if not lacking:
        return None
    said = sorted(row.sentences, key=lambda it: -_share(reference, it))[:_MOST_SENTENCES]
    texts = [it.text for it in said]
    table = [await asyncio.to_thread(embeddings.cosines, it.text, texts) for it in lacking]
    suspects = [
        (statement, sentence, cosine)
        for statement, line in zip(lacking, table, strict=True)
        for cosine, sentence in sorted(zip(line, said, strict=True), key=lambda it: -it[0])[:2]
        if cosine > _RELATED
    ]
    # A sentence that follows from the reference contradicts none of it.
    whole = len(reference.text) < _WHOLE_CHARS
    follows = await entails([(reference.text if whole else it.text, own.text) for it, own, _ in suspects])
    suspects = [it for it, odds in zip(suspects, follows, strict=True) if odds < -2]
    denials = await entails([(own.text, _denial(statement)) for statement, own, _ in suspects])
    for (statement, _, cosine), denial in zip(suspects, denials, strict=True):
        if denial > _DENIED - 2 * (cosine > _SAME_MEANING):
            return statement
    return None


def _denial(statement: Text) -> str:
    return f"It is not true that {statement.text[:1].lower()}{statement.text[1:]}"


def _statements(reference: Text) -> list[Text]:
    found = [
        it for it in sentences_of(reference.text) if len(it.keys) > 1 or opening_polarity(it.text) is None
    ]
    return found if len(found) > 1 else [reference]


def _share(wanted: Text, given: Text) -> float:
    return len(wanted.terms.intersection(given.keys)) / max(len(wanted.terms), 1)


def _closeness(wanted: Text, given: Text) -> float:
    return _share(wanted, given) + sum(is_among(it, given.values) for it in wanted.firm_values)


def _tells(row: PreparedRow, statement: Text, said: Text) -> bool:
    """Whether a sentence holds something of the statement that the question does not."""
    return match(statement, said, row.question).recall > 0


def _says_enough(row: PreparedRow, statement: Text, said: Text) -> bool:
    """A name answers "who", and a value answers "how long". Other questions need half of the statement."""
    if _ASKS_FOR_A_NAME.intersection(row.question.keys[:2]):
        return True
    if needed := [it for it in statement.firm_values if not is_among(it, row.question.values)]:
        return any(is_among(it, said.values) for it in needed)
    return match(statement, row.answer, row.question).recall >= _SAME_SUBJECT


def _restates(statement: Text, said: Text) -> bool:
    share = _share(statement, said)
    return share >= _SAME_WORDS or (
        share >= _SAME_SUBJECT and is_negated(statement.text) != is_negated(said.text)
    )


def _respelt(given: Text, wanted: Text) -> str:
    """With its values spelt as in `wanted`, since the model does not convert units."""
    text = given.text
    for value in reversed(given.firm_values):
        same = (it for it in wanted.firm_values if gives(value, it) and gives(it, value) and not it.range_end)
        if value.kind == "number" and not value.range_end and (spelling := next(same, None)):
            text = text[: value.start] + spelling.text + text[value.end :]
    return text
