"""A template on request, for programs that do their own speaking, such as cc-hooks."""

from __future__ import annotations

import os
import socket
import time

DEADLINE_SECONDS = 1.0
MAX_TEXT_CHARACTERS = 200_000
MAX_REPLY_BYTES = 4096
_OK = b"\x92\xa2ok"
_STRING_HEADER_BYTES = {0xD9: 2, 0xDA: 3, **dict.fromkeys(range(0xA0, 0xC0), 1)}


def get_thanos_completion_message(
    user_prompt: str | None,
    claude_response: str | None,
    session_id: str | None,
    readiness_score: float | None = None,
) -> str | None:
    """Return a template for a finished turn, or None if the caller should find its own words.

    It is None from a readiness of 75 up, when the reply asks a question or reports a failure, and
    when anything goes wrong. Without `readiness_score`, the daemon's score counts. This speaks
    nothing, never raises, and returns within a second.
    """
    try:
        if readiness_score is not None and not 0 <= readiness_score <= 100:
            return None
        score = b"\xc0" if readiness_score is None else bytes([int(readiness_score)])
        texts = ("completion", user_prompt, claude_response, session_id)
        reply = _exchange(b"\x95" + b"".join(map(_string, texts)) + score)
        if not reply.startswith(_OK):
            return None
        result = reply[len(_OK) :]
        header = _STRING_HEADER_BYTES.get(result[0])
        return result[header:].decode() if header else None
    except Exception:  # noqa: BLE001 (the caller must never fail because of us)
        return None


def _string(value: str | None) -> bytes:
    text, half = str(value or ""), MAX_TEXT_CHARACTERS // 2
    if len(text) > MAX_TEXT_CHARACTERS:
        text = f"{text[:half]}\n\n{text[-half:]}"
    data = text.encode(errors="ignore")  # Replacing would add a "?", and so a question.
    return b"\xdb" + len(data).to_bytes(4, "big") + data


def _exchange(request: bytes) -> bytes:
    default = os.path.expanduser("~/.thanos-voice/daemon.sock")
    path = os.environ.get("THANOS_VOICE_SOCKET") or default
    if os.stat(path).st_uid != os.getuid():
        raise PermissionError(path)
    deadline = time.monotonic() + DEADLINE_SECONDS
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(DEADLINE_SECONDS)
        connection.connect(path)
        connection.sendall(len(request).to_bytes(4, "big") + request)
        reply = b""
        while len(reply) < 4 + int.from_bytes(reply[:4], "big"):
            connection.settimeout(deadline - time.monotonic())
            block = connection.recv(MAX_REPLY_BYTES)
            if not block or len(reply) > MAX_REPLY_BYTES:
                raise ConnectionError(path)
            reply += block
        return reply[4:]
