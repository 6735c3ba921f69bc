"""A rubric, a model and settings."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

from judge.common.digest import digest
from judge.common.errors import InputError
from judge.core.case import Case
from judge.core.rubric import Rubric, as_rubric
from judge.core.run import Message, Run
from judge.core.verdict import Verdict
from judge.dispatch.dispatcher import Dispatcher
from judge.dispatch.retries import BadReply
from judge.dispatch.spend import require_price
from judge.evidence.evidence import Evidence
from judge.judging.base import BaseJudge, CalibrationChoice, checked_share, reply_run, with_chat
from judge.judging.claims import SAVED_WITHOUT, WithClaims, claims_criterion
from judge.judging.embedded.scorers import SCORERS, is_measured
from judge.judging.logprobs import LogprobMethod
from judge.judging.material import SAW_REFERENCE, hides_reference, unreadable
from judge.judging.method import VERSION, Method, PartlyJudged
from judge.judging.pooling import ask_all, pooled
from judge.judging.prompt import ChatMethod
from judge.judging.tuned import NOT_APPLIED, calibration_choice, tuned_bar
from judge.judging.whole_chat import WholeChat
from judge.models.base import Model, Price, Reply, Request
from judge.models.choose import Route, choose_model, is_local
from judge.score_map.calibration import Calibration, shipped_calibrations

MAX_SAMPLES = 100
# These are arguments of their own, and a key among the settings would be part of the fingerprint.
_NOT_SETTINGS = ("model", "api_key", "api_base", "timeout")


class Judge(BaseJudge):
    """Scores answers from 0.0 to 1.0 against a rubric, with a reason.

    `model` is a litellm name, "local" or a model object. `settings`, such as `temperature`, go to the model
    as they are. `max_call_cost_usd` caps one verdict, retries included. `calibration` is a Calibration or
    its file; "auto" applies a shipped one if it was fitted for this very judge, and None turns that off.
    `logprobs` scores by the probabilities of the grade's token, and `samples` asks that many times and takes
    the mean. The embedded model ignores both: it always gives a probability, and always the same one.
    """

    rubric: Rubric
    _tuned_bar: float | None = None
    _row_notes: Sequence[str] = ()
    """Notes that go on each verdict, because a report lists no notes of the judge of a case's own rubric."""

    def __init__(
        self,
        rubric: Rubric | str,
        model: str | Model | None = None,
        *,
        name: str | None = None,
        instructions: str | None = None,
        min_score: float | None = None,
        calibration: CalibrationChoice = "auto",
        logprobs: bool = False,
        samples: int = 1,
        settings: dict[str, Any] | None = None,
        api_base: str | None = None,
        api_key: str | None = None,
        via: Route = "auto",
        timeout: float | None = None,
        price: Price | None = None,
        max_call_cost_usd: float | None = None,
    ) -> None:
        self.rubric = as_rubric(rubric)
        self.name = name or self.rubric.name
        self.reads_output = self.rubric.reads_output
        self.instructions = instructions
        self.min_score = checked_share("min_score", min_score)
        self.settings = dict(settings or {})
        if misplaced := [key for key in _NOT_SETTINGS if key in self.settings]:
            raise InputError(f"{misplaced[0]} is not a model setting. Give it as an argument of its own.")
        model = model or _default_model(self.rubric)
        if is_local(model) and not (api_base or api_key):
            from judge.judging.embedded.model import local_model

            model = local_model(str(model))
        self.model = choose_model(
            model, api_base=api_base, api_key=api_key, price=price, timeout=timeout, via=via, must_chat=False
        )
        self.models = [self.model]
        self.max_call_cost_usd = max_call_cost_usd
        if max_call_cost_usd is not None:
            require_price(self.model)
        if not (isinstance(samples, int) and 1 <= samples <= MAX_SAMPLES):
            raise InputError(f"samples must be a whole number from 1 to {MAX_SAMPLES}, not {samples!r}.")
        embedded = not self.model.chats
        self.logprobs, self.samples = (False, 1) if embedded else (logprobs, samples)
        self.notes = notes = list(self.model.notes)
        if self.samples > 1 and self.settings.get("temperature") == 0:
            notes.append("At a temperature of 0 the samples will hardly differ, and each is paid for.")
        if embedded and self.settings:
            notes.append(f"The embedded judge has no settings, and ignores {', '.join(self.settings)}.")
        self._set_method(self.model.newest_method or VERSION)
        self._use_calibration(calibration_choice(self, self.rubric, calibration))
        if (tuned := self.rubric.tuned) and tuned.fingerprint != self.fingerprint:
            self.notes = [*self.notes, NOT_APPLIED.format(name=self.rubric.name, model=tuned.model)]

    def _set_method(self, version: int) -> None:
        if self.model.chats:
            method: Method = (LogprobMethod if self.logprobs else ChatMethod)(self.rubric, self.instructions)
            if "messages" in self.rubric.needs:
                method = WholeChat(method, self.rubric, self.instructions)
            elif version > 1 and (criterion := claims_criterion(self.rubric)):
                method = WithClaims(method, self.rubric, criterion)
        elif unread := {"messages", "policy"} & {*self.rubric.needs}:
            raise InputError(
                f"The rubric {self.name!r} needs `{min(unread)}`, which is too long for the embedded judge "
                "to read whole. Name a chat model with --model."
            )
        else:
            from judge.judging.embedded.method import embedded_method

            method = embedded_method(self.rubric, self.instructions, version)
        self._method, self.needs = method, method.needs
        self._forget_fingerprint()

    def _use_version(self, version: int) -> None:
        self.notes = [note for note in self.notes if note not in self._method.notes(calibrated=False)]
        self._set_method(version)
        if not self.uncalibrated and not (self.calibration and self.calibration.parts == self.parts):
            self._use_calibration("auto")

    def _use_calibration(self, choice: CalibrationChoice) -> None:
        super()._use_calibration(choice)
        others = [note for note in self.notes if note not in self._method.notes(calibrated=False)]
        self.notes = [*others, *self._method.notes(calibrated=self.calibration is not None)]
        self._tuned_bar = tuned_bar(self, self.rubric)

    def with_calibration(self, calibration: CalibrationChoice) -> Self:
        return super().with_calibration(calibration_choice(self, self.rubric, calibration))

    def bar(self, of_call: float | None = None) -> tuple[float, str]:
        if self._tuned_bar is not None and self.min_score is None and of_call is None:
            return self._tuned_bar, "rubric"
        return super().bar(of_call)

    def _shipped_calibration(self) -> Calibration | None:
        parts = self.parts | ({} if self.model.chats else {"settings": digest({}, 16)})
        for shipped in shipped_calibrations().values():
            if shipped.parts == parts:
                return shipped
        if self.instructions and not self.model.chats and is_measured(self.rubric):
            note = f"The built-in calibration of {self.name!r} is not applied: the instructions differ."
            self.notes = list(dict.fromkeys([*self.notes, note]))
        return None

    def __repr__(self) -> str:
        return f"Judge({self.name!r}, model={self.model.name!r})"

    def with_rubric(self, rubric: Rubric) -> "Judge":
        kept = ("instructions", "min_score", "logprobs", "samples", "settings", "max_call_cost_usd")
        arguments = {name: getattr(self, name) for name in kept}
        other = Judge(rubric, self.model, calibration=None if self.uncalibrated else "auto", **arguments)
        of_method = other._method.notes(calibrated=other.calibration is not None)
        other._row_notes = [note for note in of_method if note not in self.notes]
        return other

    @cached_property
    def parts(self) -> dict[str, str]:
        # Defaults are left out, so that a field added to the format changes no fingerprint.
        unread = {"name", "description", "skip_probes", "tuned"}
        rubric = self._method.rubric_as_read().model_dump(exclude=unread, exclude_defaults=True)
        parts = {
            "rubric": rubric,
            "prompt": [self._method.wording, self.instructions]
            if self.instructions
            else self._method.wording,
            "model": self.model.identity,
            "settings": self.settings,
            **({"samples": self.samples} if self.samples > 1 else {}),
        }
        return {name: digest(part, 16) for name, part in parts.items()}

    def prompt(
        self,
        *,
        output: str = "",
        input: str | list[Message] | None = None,
        reference: str | list[str] | None = None,
        context: str | list[str] | None = None,
        messages: Sequence[Any] | None = None,
        policy: str | None = None,
        **trace: Any,
    ) -> list[Message]:
        """The messages that `score` would send for the same arguments."""
        case = Case(input=input, reference=reference, context=context, policy=policy)
        run = reply_run(output, **trace)
        if messages is not None:
            case, run = with_chat(case, run, messages)
        return self._method.request(Evidence.of(case, run, self.needs)).messages

    async def verdict(self, case: Case, run: Run, job: Dispatcher, sample: int = 0) -> Verdict:
        verdict = await super().verdict(case, run, job, sample)
        if not (self._row_notes or self.calibration):
            return verdict
        notes = [note for note in self._row_notes if note in self.notes]
        fitted_with_it = case.reference and self.calibration and self.calibration.saw_reference
        if fitted_with_it and self.model.chats and hides_reference(self.rubric, self.instructions):
            notes.append(SAW_REFERENCE)
        return verdict.model_copy(update={"notes": [*verdict.notes, *notes]}) if notes else verdict

    async def raw_verdict(self, evidence: Evidence, dispatcher: Dispatcher, sample: int) -> Verdict:
        if self.samples == 1:
            return await self._judge_once(evidence, dispatcher, sample)
        # No two values of `sample` share a number, so they share no cached reply.
        numbers = range(sample * self.samples, (sample + 1) * self.samples)
        asks = [partial(self._judge_once, evidence, dispatcher, number) for number in numbers]
        verdicts = await ask_all(asks, self.models)
        members = [it.model_copy(update={"judge": f"sample {n}"}) for n, it in enumerate(verdicts, 1)]
        return pooled(members, "mean", [self.can_miss] * self.samples)

    async def _judge_once(self, evidence: Evidence, dispatcher: Dispatcher, sample: int) -> Verdict:
        method, ask = self._method, partial(self.ask, dispatcher, sample)

        def is_saved(by: Method) -> bool:
            return dispatcher.has_reply(self.model, self._as_sent(by.request(evidence), sample))

        if isinstance(method, WithClaims) and is_saved(method.plain) and not is_saved(method):
            verdict = await method.plain.judge(evidence, ask)
            return verdict.model_copy(update={"notes": [*verdict.notes, SAVED_WITHOUT]})
        return await method.judge(evidence, ask)

    def _as_sent(self, request: Request, sample: int) -> Request:
        if not (self.settings or sample):
            return request
        return replace(request, settings={**request.settings, **self.settings}, sample=sample)

    async def ask(
        self, dispatcher: Dispatcher, sample: int, request: Request, read: Callable[[Reply], Verdict]
    ) -> Verdict:
        if (unread := unreadable(request, self.model)) is not None:
            return unread
        answer = await dispatcher.ask(
            self.model, self._as_sent(request, sample), read, self.max_call_cost_usd
        )
        paid = {
            "usage": answer.usage,
            "cost_usd": answer.cost_usd,
            "calls": [answer.key] * bool(answer.attempts),
        }
        if answer.value is not None:
            return answer.value.model_copy(update=paid)
        failure = answer.failure
        assert failure is not None
        if isinstance(failure, BadReply) and isinstance(failure.error, PartlyJudged):
            partly = failure.error.verdict
            return partly.model_copy(update={**paid, "reason": f"{failure.message} {partly.reason}"})
        tries = f" (after {len(answer.attempts)} attempts)" if len(answer.attempts) > 1 else ""
        lead = "The judge's reply could not be used. " if failure.cause == "bad_reply" else ""
        reason = f"{lead}{failure.message}{tries}"
        return Verdict(score=None, error=failure.cause, reason=reason).model_copy(update=paid)


def _default_model(rubric: Rubric) -> str:
    if chosen := os.environ.get("JUDGE_MODEL"):
        return chosen
    if rubric.tuned and rubric.tuned.model == "local":
        return "local"
    if "messages" in rubric.needs:
        raise InputError(
            f"Choose a chat model for the rubric {rubric.name!r}, which reads whole conversations: "
            "--model openai/gpt-6-luna, or set JUDGE_MODEL."
        )
    if not is_measured(rubric):
        raise InputError(
            f"Choose a model for the rubric {rubric.name!r}: the embedded judge is measured only for "
            f"{', '.join(SCORERS)}. Name a hosted one (--model openai/gpt-6-luna, or set "
            'JUDGE_MODEL), or give --model local (model="local") to use the embedded judge all the same.'
        )
    return "local"
