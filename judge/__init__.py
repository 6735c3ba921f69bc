"""LLM-as-judge scoring that says how far the judge can be trusted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from judge.core import viewing

if TYPE_CHECKING:
    from judge.agents.http import HttpAgent as HttpAgent
    from judge.agents.session import current_session as current_session
    from judge.agents.worker import Worker as Worker
    from judge.calibration.calibrate import acalibrate as acalibrate
    from judge.calibration.calibrate import acompare_judges as acompare_judges
    from judge.calibration.calibrate import calibrate as calibrate
    from judge.calibration.calibrate import compare_judges as compare_judges
    from judge.calibration.report import CalibrationReport as CalibrationReport
    from judge.common.errors import FatalError as FatalError
    from judge.common.errors import GateError as GateError
    from judge.common.errors import InputError as InputError
    from judge.common.errors import JudgeError as JudgeError
    from judge.core.case import Case as Case
    from judge.core.result import Result as Result
    from judge.core.rubric import Criterion as Criterion
    from judge.core.rubric import Rubric as Rubric
    from judge.core.run import Run as Run
    from judge.core.run import Step as Step
    from judge.core.run import Usage as Usage
    from judge.core.verdict import Verdict as Verdict
    from judge.dispatch.batches.rounds import BatchPending as BatchPending
    from judge.judging.cascade import Cascade as Cascade
    from judge.judging.function import FunctionJudge as FunctionJudge
    from judge.judging.judge import Judge as Judge
    from judge.judging.panel import Panel as Panel
    from judge.judging.recorded import RecordedScores as RecordedScores
    from judge.judging.spec import load_judge as load_judge
    from judge.models.base import Price as Price
    from judge.models.scripted import ScriptedModel as ScriptedModel
    from judge.pairs.pairwise import apairwise as apairwise
    from judge.pairs.pairwise import pairwise as pairwise
    from judge.pairs.report import PairwiseReport as PairwiseReport
    from judge.probes.probe import aprobe as aprobe
    from judge.probes.probe import probe as probe
    from judge.probes.report import ProbeReport as ProbeReport
    from judge.ranking.rank import arank as arank
    from judge.ranking.rank import rank as rank
    from judge.ranking.report import Ranking as Ranking
    from judge.reader import read_run as read_run
    from judge.reports.comparing import Comparison as Comparison
    from judge.reports.comparing import compare as compare
    from judge.reports.history import History as History
    from judge.reports.history import history as history
    from judge.reports.report import Report as Report
    from judge.running.dry_run import adry_run as adry_run
    from judge.running.dry_run import dry_run as dry_run
    from judge.running.score import ascore_dataset as ascore_dataset
    from judge.running.score import score_dataset as score_dataset
    from judge.running.suites.evaluate import aevaluate as aevaluate
    from judge.running.suites.evaluate import evaluate as evaluate
    from judge.running.suites.suite import Suite as Suite
    from judge.score_map.calibration import Calibration as Calibration
    from judge.themes.find import afind_themes as afind_themes
    from judge.themes.find import find_themes as find_themes
    from judge.themes.report import Themes as Themes
    from judge.training.report import TrainingReport as TrainingReport
    from judge.training.train import atrain as atrain
    from judge.training.train import train as train
    from judge.tuning.report import TuningReport as TuningReport
    from judge.tuning.tuning import Tuning as Tuning
    from judge.watching.report import WatchReport as WatchReport
    from judge.watching.watch import awatch as awatch
    from judge.watching.watch import watch as watch

# Each name is imported at its first use, so that importing the package does no work.
_HOMES = {
    "reader": ["read_run"],
    "agents.http": ["HttpAgent"],
    "agents.session": ["current_session"],
    "agents.worker": ["Worker"],
    "calibration.calibrate": ["acalibrate", "acompare_judges", "calibrate", "compare_judges"],
    "calibration.report": ["CalibrationReport"],
    "probes.probe": ["aprobe", "probe"],
    "probes.report": ["ProbeReport"],
    "score_map.calibration": ["Calibration"],
    "core.case": ["Case"],
    "common.errors": ["FatalError", "GateError", "InputError", "JudgeError"],
    "core.result": ["Result"],
    "core.rubric": ["Criterion", "Rubric"],
    "core.run": ["Run", "Step", "Usage"],
    "core.verdict": ["Verdict"],
    "judging.cascade": ["Cascade"],
    "judging.function": ["FunctionJudge"],
    "judging.judge": ["Judge"],
    "judging.panel": ["Panel"],
    "judging.recorded": ["RecordedScores"],
    "judging.spec": ["load_judge"],
    "models.scripted": ["ScriptedModel"],
    "models.base": ["Price"],
    "reports.comparing": ["Comparison", "compare"],
    "ranking.rank": ["arank", "rank"],
    "ranking.report": ["Ranking"],
    "reports.history": ["History", "history"],
    "themes.find": ["afind_themes", "find_themes"],
    "themes.report": ["Themes"],
    "reports.report": ["Report"],
    "running.score": ["ascore_dataset", "score_dataset"],
    "running.dry_run": ["adry_run", "dry_run"],
    "running.suites.evaluate": ["aevaluate", "evaluate"],
    "dispatch.batches.rounds": ["BatchPending"],
    "pairs.report": ["PairwiseReport"],
    "pairs.pairwise": ["apairwise", "pairwise"],
    "running.suites.suite": ["Suite"],
    "training.report": ["TrainingReport"],
    "training.train": ["atrain", "train"],
    "tuning.report": ["TuningReport"],
    "tuning.tuning": ["Tuning"],
    "watching.report": ["WatchReport"],
    "watching.watch": ["awatch", "watch"],
}


def _load_views() -> viewing.Views:
    from judge.views import entry

    return entry


viewing.load_views = _load_views

if not TYPE_CHECKING:
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __dir__() -> list[str]:
        return __all__

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"judge.{home}"), name)
        raise AttributeError(f"module 'judge' has no attribute {name!r}")
