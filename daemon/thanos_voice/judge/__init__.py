"""How a turn ended, read from the agent's last reply. Pure, but for reading its own weights."""

from typing import Literal

Verdict = Literal["done", "failed", "question", "stopped"]


def judge(reply: str) -> Verdict:
    """Whether the work is finished, was not achieved, waits for the user, or none for certain."""
    from thanos_voice.judge.model import shipped  # The daemon starts without it.

    return shipped().judge(reply)


def sounds_like_failure(line: str) -> bool:
    """Whether a listener may take it for one, for which bad words are enough."""
    from thanos_voice.judge.model import shipped

    return shipped().judge(line, words_suffice=True) == "failed"
