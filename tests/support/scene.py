"""The pure decision layer, with a hand-wound clock and a listener who hears lines at once."""

import json

from thanos_voice.decide.policy import Policy
from thanos_voice.hosts import translate
from thanos_voice.projects import Projects, place_by_name
from thanos_voice.settings.announce import AnnounceSettings, ProjectSettings


class Scene:
    def __init__(self, **announce):
        self.policy = Policy(AnnounceSettings(**announce))
        self.agenda = self.policy.agenda
        self.backlog = self.agenda.backlog
        self.now = 1_800_000_000.0

    def send(self, *payloads, host="claude-code", env=None):
        variables = {name: value.encode() for name, value in (env or {}).items()}
        for payload in payloads:
            if event := translate(host, variables, json.dumps(payload).encode(), False):
                event = Projects(ProjectSettings()).label(event, place_by_name(event.folder))
                self.policy.observe(event, self.now)
        return self

    def wait(self, seconds):
        self.now += seconds
        self.agenda.tick(self.now)
        return self

    def quiet(self, reason):
        self.agenda.set_quiet(reason, self.now)
        return self

    def begin_line(self, audible=True):
        batch = self.backlog.take(self.now)
        batch.audible = audible
        return batch

    def hear(self, after=1):
        """Every line that is due by then, each as its "kind project" pairs."""
        self.wait(after)
        lines = []
        while batch := self.backlog.take(self.now):
            lines.append(", ".join(f"{item.kind} {item.event.project}" for item in batch.items))
            self.backlog.finish(batch)
            self.agenda.line_ended(self.now)
        return lines

    def kinds(self, after=1):
        return [line.split()[0] for line in self.hear(after)]

    @property
    def fates(self):
        return [(r.kind, r.reason or r.outcome) for r in self.agenda.history]
