"""What only its files tell: a subagent's or an editor's refusal, and whether a goal goes on."""

import re
from pathlib import PurePath

from msgspec.structs import replace

from thanos_voice.events import Event, EventType
from thanos_voice.hosts.qwen.adapter import is_teammate
from thanos_voice.hosts.qwen.goals import goal_of_last_turn, had_just_started
from thanos_voice.hosts.qwen.teams import last_wrote_at, leaders_inbox
from thanos_voice.hosts.transcripts import BaseTranscripts, lines_backwards, parsed, seconds_of


class Transcripts(BaseTranscripts):
    hides_refusals = True

    def needs_disk(self, event: Event, wants_prompt: bool) -> bool:
        return event.type in (EventType.FINISHED, EventType.WENT_IDLE) and not event.subagent

    def complete(self, event: Event) -> Event:
        # It reports that it is idle between `/goal` and the first step.
        if event.sent and had_just_started(event.transcript, event.sent):
            return event.then(EventType.PROMPTED, followed_by="goal step", spares_subagents=True)
        if not (goal := goal_of_last_turn(event.transcript)):
            return event
        if event.type is EventType.WENT_IDLE:  # It does so between steps too.
            return replace(event, followed_by="goal step")
        if goal.status == "active":
            return event.then(EventType.WENT_ON, followed_by="goal step")
        return event

    def unreported_after(self, last: Event, start: int) -> Event | None:
        goal = goal_of_last_turn(last.transcript)
        if not goal or goal.status == "active":
            return None
        if not goal.ending:
            return last.then(EventType.WENT_IDLE)
        is_cut_off = goal.status != "complete"
        return last.then(EventType.GOAL_ENDED, reply=goal.ending, is_cut_off=is_cut_off)

    def subagent_path(self, path: str, subagent: str) -> str:
        if is_teammate(subagent):
            return leaders_inbox(path, subagent)
        chat, name = PurePath(path), re.sub(r"[^a-zA-Z0-9_-]", "_", subagent)
        return f"{chat.parent.parent}/subagents/{chat.stem}/agent-{name}.jsonl"

    def call_ended_at(self, path: str, call_id: str, subagent: str = "") -> float | None:
        if is_teammate(subagent):  # It sends nothing while it waits for an answer.
            return last_wrote_at(path, subagent)
        for line in lines_backwards(path):
            match call_id.encode() in line and parsed(line):
                case {"toolCallResult": {"callId": ended}, "timestamp": str(time)}:
                    if ended == call_id:
                        return seconds_of(time)
        return None
