"""The board and speech's agenda, with a hand-wound clock and a listener who hears lines at once."""

import json

from thanos_voice.board.board import Board
from thanos_voice.hosts.adapters import translate
from thanos_voice.intake.projects import Projects, place_by_name
from thanos_voice.outputs.history import History
from thanos_voice.settings.announce import AnnounceSettings, ProjectSettings
from thanos_voice.speech.agenda import Agenda


class Scene:
    def __init__(self, **announce):
        self.board = Board(AnnounceSettings(**announce))
        self.history = History()
        self.agenda = Agenda(self.board.settings, self.history.note)
        self.backlog = self.agenda.backlog
        self.now = 1_800_000_000.0
        self.changes = []

    def send(self, *payloads, host="claude-code", env=None):
        variables = {name: value.encode() for name, value in (env or {}).items()}
        for payload in payloads:
            if event := translate(host, variables, json.dumps(payload).encode(), False):
                event = Projects(ProjectSettings()).label(event, place_by_name(event.folder))
                self.apply(event)
        return self

    def apply(self, event):
        self.publish(self.board.apply(event, self.now))

    def publish(self, changes):
        self.changes += changes
        for change in changes:
            self.history.read(change, self.now)
            self.agenda.read(change, self.now)
        self.agenda.tick(self.now)

    def reload(self, muted=(), **announce):
        projects = Projects(ProjectSettings(muted=muted))
        self.agenda.settings = settings = AnnounceSettings(**announce)
        relabel = lambda event: projects.label(event, place_by_name(event.folder))  # noqa: E731
        self.publish(self.board.reconfigure(settings, relabel))
        return self

    def clock_jumps(self, seconds):
        self.now += seconds
        self.agenda.clock_jumped(self.now, self.agenda.quiet)
        self.publish(self.board.clock_jumped(self.now))
        return self.wait(0)

    def wait(self, seconds):
        self.now += seconds
        self.publish(self.board.tick(self.now))
        return self

    def quiet(self, reason):
        self.agenda.set_quiet(reason, self.now)
        return self

    def begin_line(self, audible=True):
        line = self.backlog.take(self.now)
        line.audible = audible
        return line

    def hear(self, after=1):
        """Every line that is due by then, each as its "kind project" pairs."""
        self.wait(after)
        lines = []
        while line := self.backlog.take(self.now):
            lines.append(", ".join(f"{news.kind} {news.event.project}" for news in line.news))
            self.agenda.finish(line, None, self.now)
            self.agenda.line_ended(self.now)
        return lines

    def kinds(self, after=1):
        return [line.split()[0] for line in self.hear(after)]

    @property
    def standings(self):
        return [view.standing for view in self.board.overviews(self.now)]

    @property
    def fates(self):
        return [(r.kind, r.reason or r.outcome) for r in self.history.records]
