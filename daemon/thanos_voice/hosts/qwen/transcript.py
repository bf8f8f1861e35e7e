"""What only its chat file tells: that a call was refused in an editor, where no hook follows."""

import contextlib
from datetime import datetime

from thanos_voice.hosts.transcripts import BaseTranscripts, lines_backwards, parsed


class Transcripts(BaseTranscripts):
    hides_refusals = True

    def call_ended_at(self, path: str, call_id: str) -> float | None:
        for line in lines_backwards(path):
            match call_id.encode() in line and parsed(line):
                case {"toolCallResult": {"callId": ended}, "timestamp": str(time)}:
                    if ended == call_id:
                        with contextlib.suppress(ValueError):
                            return datetime.fromisoformat(time).timestamp()
        return None
