"""The one reader of chats, traces and agents' results. What it does not know goes into `Run.unread`."""

from judge.core.run import UNFINISHED
from judge.reader.agent_results import read_run, read_text
from judge.reader.chat import read_chat, read_step, read_steps, unfinished
from judge.reader.pieces import UnreadError, plain

__all__ = [
    "UNFINISHED",
    "UnreadError",
    "plain",
    "read_chat",
    "read_run",
    "read_step",
    "read_steps",
    "read_text",
    "unfinished",
]
