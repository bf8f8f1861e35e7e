from collections.abc import Mapping, Sequence
from random import Random

from thanos_voice.events import Topic
from thanos_voice.words.packs import Template

FITTING_ODDS = 6


def choose(
    templates: Sequence[Template],
    *,
    last: str | None,
    topic: Topic | None,
    odds: Mapping[str, float],
    random: Random,
) -> Template:
    """Pick by taste and topic, and never the `last` one if there is another."""
    others = [template for template in templates if template.label != last] or templates
    weights = [odds.get(t.label, 1.0) * (FITTING_ODDS if topic in t.tags else 1) for t in others]
    return random.choices(others, weights)[0]
