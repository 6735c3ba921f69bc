"""The simulated user of one conversation. Its calls go through the job's dispatcher, as a judge's do."""

from functools import partial

from judge.common.costs import total_cost
from judge.common.messages import spoken
from judge.core.run import Ending, Message, Simulation
from judge.core.user import User
from judge.dispatch.dispatcher import Dispatcher
from judge.models.base import Model
from judge.running.suites.user_prompt import read_move, request_for


class SimulatedUser:
    def __init__(self, user: User, model: Model, dispatcher: Dispatcher, repeat: int) -> None:
        self._user, self._model, self._dispatcher, self._repeat = user, model, dispatcher, repeat
        self.record = Simulation(model=model.name)
        self.failure: str | None = None

    async def next_message(self, messages: list[Message]) -> str | None:
        """None ends the conversation, and `record` then says how."""
        chat = spoken(messages)  # a user sees no tool calls
        sent = sum(said.role == "user" for said in chat)
        # Each repeat has a number of its own in the cache, so that repeats are different conversations.
        request = request_for(self._user, chat, sample=self._repeat)
        answer = await self._dispatcher.ask(self._model, request, partial(read_move, request, chat))
        move = answer.value
        ended: Ending | None = None
        if move and move.action != "say":
            ended = move.action
        elif sent >= self._user.max_turns:  # it was asked only so that it could end the chat itself
            ended = "max_turns"
        elif answer.failure:
            ended, self.failure = "failed", f"turn {sent + 1}: {answer.failure.message}"
        self.record = Simulation(
            model=self.record.model,
            ended=ended,
            usage=self.record.usage + answer.usage,
            cost_usd=total_cost((self.record.cost_usd, answer.cost_usd)),
        )
        return move.message.strip() if move and not ended else None
