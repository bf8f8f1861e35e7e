"""Mutate recorded payloads and frames, and feed them to the decoder, the adapters and the policy.

`make fuzz ARGS="SECONDS SEED"`. Keep each finding as a test.
"""

import json
import sys
import time
import unicodedata
from collections import Counter
from random import Random

import msgspec

from support.payloads import FOLDER, opencode
from support.scene import Scene
from thanos_voice.base.errors import UserError
from thanos_voice.hosts import HOSTS
from thanos_voice.hosts.adapters import translate
from thanos_voice.hosts.opencode.adapter import EVENTS
from thanos_voice.intake.projects import Projects, place_by_name
from thanos_voice.ipc import wire
from thanos_voice.settings.announce import ProjectSettings
from thanos_voice.words.excerpt import excerpt
from thanos_voice.words.language import language_of
from thanos_voice.words.purposes import request_detail
from thanos_voice.words.speakable import spoken_name
from thanos_voice_client.hook import FORWARDED

SLOW_SECONDS = 0.25
ODD_VALUES = [None, True, -1, 2**70, 1e308, "", "\0", "\ud83d", "?" * 5000, "../..", [], [[]], {}]
ODD_VALUES += [f"I fixed the {unspaced * 1500} bug." for unspaced in ("测试", "a.", "(a")]
ODD_BYTES = [b"\\", b"\\u", b"\\ud83d", b'"', b"\xff", b"\0", b"[" * 500, b"\xdd\xff\xff\xff\xff"]
REQUESTS = [wire.Say("Hi"), wire.Mute(5), wire.SetReadiness(5), wire.GetCompletion("a", "b", "c")]


def samples():
    found = [(p.parent.name, json.loads(p.read_text())) for p in sorted(FOLDER.glob("*/*.json"))]
    for file in sorted(FOLDER.glob("*/sessions/*.jsonl")):
        rows = map(json.loads, file.read_text().splitlines())
        found += [(file.parts[-3], row["payload"]) for row in rows if "at" in row]
    borrowers = [name for name, host in HOSTS.items() if host.runs_claude_hooks]
    found += [("claude-code", payload) for host, payload in found if host in borrowers]
    return found + [("opencode", opencode(kind, text="Done.", id="1")) for kind in EVENTS]


def change_value(value, random):
    if isinstance(value, dict) and value and random.random() < 0.9:
        key = random.choice(list(value))
        return value | {key: change_value(value[key], random)}
    if isinstance(value, list) and value and random.random() < 0.7:
        return [change_value(item, random) for item in value]
    if isinstance(value, str) and random.random() < 0.5:
        return change_bytes(value.encode(errors="replace"), random).decode(errors="replace")
    return random.choice(ODD_VALUES)


def change_bytes(data, random):
    for _ in range(random.randint(1, 3)):
        start = random.randint(0, len(data))
        end = start + random.choice([0, 1, 4, 40])
        insert = random.choice([*ODD_BYTES, random.randbytes(3), data[start:end] * 50, b""])
        data = data[:start] + insert + data[end:]
    return data


def make_frame(host, payload, random):
    for _ in range(random.randint(0, 3)):
        payload = change_value(payload, random)
    data = json.dumps(payload).encode()
    data = change_bytes(data, random) if random.random() < 0.3 else data
    host = host if random.random() < 0.95 else random.choice(list(HOSTS))
    env = {random.choice(FORWARDED.split()).decode(): change_bytes(b"true", random)}
    request = wire.HookEvent(host, env, data) if random.random() < 0.9 else random.choice(REQUESTS)
    body = wire.frame(request)[wire.HEADER_BYTES :]
    return change_bytes(body, random) if random.random() < 0.2 else body


def feed(body, scene):
    try:
        request = wire.decode_request(body)
        if not isinstance(request, wire.HookEvent):
            return "other requests"
        event = translate(request.host, request.env, request.payload, request.remote)
    except (wire.FrameError, UserError):
        return "refused"
    if event is None:
        return "ignored"
    event = Projects(ProjectSettings()).label(event, place_by_name(event.folder))
    scene.apply(event)
    scene.hear()
    scene.changes.clear()  # Or collecting garbage among them would pass for a slow input.
    words = excerpt(event.reply) + request_detail(event.detail) + spoken_name(event.project)
    language_of(words, event.preferences.language or "en")
    assert not {"Cc", "Cs", "Zl", "Zp"} & set(map(unicodedata.category, words + event.project))
    msgspec.msgpack.encode([words, *list(scene.history.records)[-1:]])
    return "events"


def main(seconds="180", seed="0"):
    random, known, tally = Random(seed), samples(), Counter()
    scene, end = Scene(tool_calls=True, subagent=True), time.monotonic() + float(seconds)
    while time.monotonic() < end:
        body, began = make_frame(*random.choice(known), random), time.process_time()
        try:
            tally[feed(body, scene)] += 1
            assert time.process_time() - began < SLOW_SECONDS, "too slow"
        except Exception:
            print(f"Finding: {body!r}")
            raise
    print(f"No finding in {tally.total():,} inputs: {dict(tally)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
