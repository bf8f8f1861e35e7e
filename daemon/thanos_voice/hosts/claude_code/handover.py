"""Work that goes on with no hook to say so: under a queued prompt, or in another session."""

import contextlib
import heapq
import os
from itertools import islice
from typing import NamedTuple

from thanos_voice.events import prompt_mark
from thanos_voice.hosts.transcripts import content_of, lines_backwards, parsed

MAX_SESSIONS_COMPARED = 8
MAX_ROWS_AFTER_HANDOVER = 8


class NextTurn(NamedTuple):
    id: str
    prompt: str


NO_NEXT_TURN = NextTurn("", "")


def turn_after(path: str, turn: str, queued_mark: int) -> NextTurn | None:
    """What became of a prompt that was typed during `turn`. None if the file does not tell yet."""
    if not os.path.isfile(path):
        return NO_NEXT_TURN
    is_after_turn = True
    for line in lines_backwards(path):
        match (b'"promptId"' in line or b'"queue-operation"' in line) and parsed(line):
            case {"promptId": id_} if id_ == turn:
                is_after_turn = False
            case {"promptSource": "queued", "promptId": str(id_), "message": dict(message)}:
                return NextTurn(id_, "\n".join(content_of(message)[0])) if is_after_turn else None
            case {"type": "queue-operation", "operation": operation, "content": str(text)} if (
                prompt_mark(text) == queued_mark
            ):
                # Anything else means that the turn has taken it up, or the user has taken it back.
                return None if operation == "enqueue" else NO_NEXT_TURN
    return None


def session_before(path: str, session: str) -> str:
    """The one that has moved to the background as `session`. After `/fork` there is none."""
    with contextlib.suppress(OSError, ValueError), os.scandir(os.path.dirname(path)) as entries:
        files = [(e.stat().st_mtime, e.path) for e in entries if e.name.endswith(".jsonl")]
        for _, file in heapq.nlargest(MAX_SESSIONS_COMPARED, files):
            for line in islice(lines_backwards(file), MAX_ROWS_AFTER_HANDOVER):
                match b'"continued-in"' in line and parsed(line):
                    case {"sessionId": str(old), "continuedInSessionId": new} if new == session:
                        return old
    return ""
