"""How a turn ended, read from the agent's last reply."""

from thanos_voice.events import Verdict

EDGE_CHARACTERS = 300


def judge(reply: str) -> Verdict:
    """Whether the work is finished, was not achieved, or waits for the user."""
    head, tail = reply[:EDGE_CHARACTERS].lower(), reply[-EDGE_CHARACTERS:].lower().rstrip()
    if head.startswith("api error") or any(
        cue in head + tail for cue in ("still fail", "i couldn't", "i can't", "unable to")
    ):
        return "failed"
    return "question" if tail.endswith(("?", "？", "؟")) else "done"
