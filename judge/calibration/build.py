"""Makes the Calibration that is saved from a fit."""

from collections.abc import Iterable
from heapq import nsmallest
from pathlib import PurePath

from judge.calibration.fit import Fit
from judge.common.digest import digest
from judge.score_map.calibration import Calibration
from judge.score_map.parts import ConfusionMatrix
from judge.score_map.signals import CHECK
from judge.stats.agreement_figures import FIGURES, Agreement

KEYS_KEPT = 100


def build_calibration(
    fitted: Fit,
    agreement: Agreement,
    row_keys: Iterable[str],
    *,
    judge: str,
    model: str | None,
    parts: dict[str, str],
    source: str,
    checks: dict[str, str] | None = None,
) -> Calibration:
    """`agreement` must be out of sample. `row_keys` are of every row that was used to fit or measure it."""
    fusion = fitted.curve.fusion
    uses_checks = fusion and any(name.startswith(CHECK) for name in fusion.weights)
    figures = {name: getattr(agreement, name).model_dump() for name in FIGURES}
    return Calibration(
        judge=judge,
        model=model,
        fingerprint=digest(parts, 16),
        parts=parts,
        source=PurePath(source).name,
        map=fitted.curve.map,
        fusion=fusion,
        checks=checks if uses_checks else {},
        threshold=fitted.threshold,
        band=fitted.band,
        counts=ConfusionMatrix(**agreement.model_dump(include={"tp", "fn", "tn", "fp"})),
        agreement={
            name: {key: round(it, 4) if isinstance(it, float) else it for key, it in figure.items()}
            for name, figure in figures.items()
        },
        # The smallest digests are a random sample, and the same one in any order of the rows.
        sample=" ".join(nsmallest(KEYS_KEPT, set(row_keys) - {""})),
    )
