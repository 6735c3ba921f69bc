"""Expands a case that has rewordings into one case for each."""

from judge.core.case import Case, Turn, is_conversation, script_of


def each_wording(case: Case) -> list[Case]:
    """The case once for each of its wordings, with no rewordings left in it."""
    if case.user and case.wordings:
        return [
            case.model_copy(update={"turns": [it], "input": None, "inputs": None}) for it in case.wordings
        ]
    if is_conversation(case):
        count = max((len(turn.inputs or ()) for turn in script_of(case)), default=0)
        scripts = [
            [it if isinstance(it, str) else _worded(it, n) for it in case.turns or ()] for n in range(count)
        ]
        return [case.model_copy(update={"turns": turns}) for turns in scripts] or [case]
    if case.inputs:
        return [case.model_copy(update={"input": task, "inputs": None}) for task in case.inputs]
    return [] if case.input is None else [case]


def _worded(turn: Turn, wording: int) -> Turn:
    """A turn with fewer rewordings than another starts again from its first."""
    if turn.inputs is None:
        return turn
    return turn.model_copy(update={"input": turn.inputs[wording % len(turn.inputs)], "inputs": None})
