"""Which template comes next. They come in rounds, and topic and taste tilt the order."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from random import Random

from thanos_voice.base.bounded import remember
from thanos_voice.events import Topic
from thanos_voice.words.packs import Template

FITTING_ODDS = 6
LINES_BETWEEN_REPEATS = 5  # Or as many as the pack has.
MAX_REMEMBERED = 2000


class Rotation:
    """It knows a template by its label, so one that several tiers or kinds share is one line."""

    def __init__(self, random: Random) -> None:
        self._random = random
        # Oldest first, each with whether it has come in the present round.
        self._heard: dict[str, bool] = {}
        self._latest: deque[str | None] = deque(maxlen=LINES_BETWEEN_REPEATS)

    def choose(
        self,
        templates: Sequence[Template],
        *,
        topic: Topic | None,
        odds: Mapping[str, float],
        is_ready: Callable[[Template], bool] = lambda _: True,
    ) -> Template:
        """A liked line may come again within a round, and a round need not wait for a disliked."""
        taste = {template.label: odds.get(template.label, 1.0) for template in templates}
        if max(taste.values()) > 1:
            # In a short list the order is forced, so lines of other kinds count as its gap too.
            [drawn] = self._random.choices(templates, [taste[t.label] for t in templates])
            if taste[drawn.label] > 1 and not self.is_recent(drawn) and is_ready(drawn):
                return drawn
        # Counting the disliked ones would force them on the listener, to fill the gap.
        wanted = {label for label in taste if taste[label] >= 1} or set(taste)
        gap = min(LINES_BETWEEN_REPEATS, max(len(wanted), min(len(taste), 2)) - 1)
        recent = [label for label in reversed(self._heard) if label in taste][:gap]
        rested = [template for template in templates if template.label not in recent]
        if all(self._heard.get(t.label) for t in rested if t.label in wanted):
            self._start_round(taste)
        due = [t for t in rested if not self._heard.get(t.label) or taste[t.label] > 1]
        # Any line now beats the best one later.
        choices = list(filter(is_ready, due)) or list(filter(is_ready, rested)) or due or rested
        weights = [taste[t.label] * (FITTING_ODDS if topic in t.tags else 1) for t in choices]
        return self._random.choices(choices, weights)[0]

    def is_recent(self, template: Template) -> bool:
        return template.label in self._latest

    def note(self, heard: Template) -> None:
        remember(self._heard, heard.label, True, MAX_REMEMBERED)
        self._latest.append(heard.label)

    def note_other_line(self) -> None:
        self._latest.append(None)

    def _start_round(self, taste: Mapping[str, float]) -> None:
        """A disliked line takes part in only some rounds."""
        for label, odds in taste.items():
            if label in self._heard:
                self._heard[label] = self._random.random() >= odds
