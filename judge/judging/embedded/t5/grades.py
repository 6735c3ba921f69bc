"""From the embedded model's chances of "yes" to a criterion's grade, with a reason made of the evidence."""

from math import prod
from statistics import fmean

from judge.common.overlap import substring_hit, words
from judge.core.rubric import Criterion
from judge.core.verdict import Grade
from judge.judging.embedded.t5.doubts import Doubt
from judge.judging.embedded.t5.prompts import WINDOWS_PER_PIECE, AnswerPiece, RowText, checks_claims, compares
from judge.judging.embedded.t5.splitting import shortened

Chances = dict[str, float]
"""By prompt."""


def grade_pieces(criterion: Criterion, pieces: list[AnswerPiece], row: RowText, chances: Chances) -> Grade:
    """One piece is enough to give the reference or to commit a fault, but every claim needs support."""
    scores = [_score(criterion, piece, row, chances) for piece in pieces]
    if criterion.weight < 0 or compares(criterion, "reference"):
        score, which = max(scores), "highest"
    elif checks_claims(criterion):
        score, which = min(scores), "lowest"
    else:
        score, which = fmean(scores), "mean"
    piece = min(zip(pieces, scores, strict=True), key=lambda pair: abs(pair[1] - score))[0]

    reason = [f"{criterion.name}: {_said(criterion, score)} ({score:.2f})."]
    if len(pieces) > 1:
        quote = "." if which == "mean" else f': "{shortened(piece.text)}"'
        reason.append(f"That is the {which} of the answer's {len(pieces)} parts{quote}")
    if compares(criterion, "reference"):
        names = "names" if substring_hit(piece.text, [piece.reference]) else "does not name"
        reason.append(f'The answer {names} the reference "{shortened(piece.reference)}".')
    elif checks_claims(criterion):
        lacking = [word for word in dict.fromkeys(row.passages.lacks(piece.text)) if _is_telling(word)]
        reason += [f"Not in the context: {shortened(', '.join(lacking))}."] if lacking else []
    if piece.windows and (total := len(row.passages.texts)) > WINDOWS_PER_PIECE:
        reason.append(f"Read against the {WINDOWS_PER_PIECE} closest of the context's {total} windows.")
    return Grade(score=round(score, 4), reason=" ".join(reason))


def grade_doubts(criterion: Criterion, doubts: list[Doubt], agreement: float, chances: Chances) -> Grade:
    """`agreement` is the model's belief that the answer gives the reference."""
    for doubt in doubts:
        if doubt.stands(agreement, chances):
            return Grade(score=0, reason=f"{criterion.name}: no. The answer {doubt.finding}.")
    return Grade(score=1, reason=f"{criterion.name}: yes. No filler, echo, denial or list of guesses.")


def _score(criterion: Criterion, piece: AnswerPiece, row: RowText, chances: Chances) -> float:
    """Wordings are joined by their geometric mean, so that a firm no outweighs a firm yes."""
    score = max(
        _expected([prod(chances[prompt] for prompt in level) ** (1 / len(level)) for level in window])
        for window in piece.prompts
    )
    if criterion.local_check == "context_words":
        count = len(words(piece.text))
        score *= 1 - len(row.passages.lacks(piece.text)) / count if count else 0
    return score


def _expected(chances: list[float]) -> float:
    """The chance of yes, or with a chance for each level, the expected level from 0 to 1."""
    if len(chances) == 1:
        return chances[0]
    weights = [chance + 1e-6 for chance in chances]
    return sum(level * weight for level, weight in enumerate(weights)) / sum(weights) / (len(weights) - 1)


def _said(criterion: Criterion, score: float) -> str:
    if criterion.levels:
        return f'nearest to "{criterion.levels[round(score * (len(criterion.levels) - 1))]}"'
    return "likely" if score >= 0.7 else "unlikely" if score <= 0.3 else "unsure"


def _is_telling(word: str) -> bool:
    return len(word) > 3 or not word.isalpha()
