"""A teammate runs no hook when it starts or ends, and has no transcript. It only sends messages."""

from pathlib import PurePath

from thanos_voice.hosts.transcripts import first_bytes, parsed, seconds_of

MAX_INBOX_BYTES = 2 << 20


def leaders_inbox(transcript: str, teammate: str) -> str:
    qwen_home = PurePath(transcript).parent.parent.parent.parent
    return f"{qwen_home}/teams/{teammate.partition('@')[2]}/inboxes/leader.json"


def last_wrote_at(inbox: str, teammate: str) -> float | None:
    messages = parsed(first_bytes(inbox, MAX_INBOX_BYTES))
    for message in reversed(messages if isinstance(messages, list) else []):
        match message:
            case {"from": name, "timestamp": str(time)} if name == teammate.partition("@")[0]:
                return seconds_of(time)
    return None
