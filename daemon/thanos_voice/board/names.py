"""What tells apart the agents of one project. Once an agent has it, it never changes."""

import itertools
import re
from collections.abc import Sequence

from thanos_voice.board.agent import Agent
from thanos_voice.events import Place

MAX_COMPARED = 32
MAX_WORDS = 3
MAX_CHARACTERS = 30
SCRIPT = "script"
# Branch prefixes, and the words of a title that say nothing at its end.
_PREFIXES = ("feature", "feat", "fix", "bugfix", "chore", "claude", "codex", "worktree")
_SMALL_WORDS = ("a", "an", "the", "of", "to", "in", "on", "for", "and", "with")


def qualify(peers: Sequence[Agent]) -> None:
    """`peers` are the live agents of one project, oldest first."""
    taken = {agent.qualifier for agent in peers}
    peers = peers[-MAX_COMPARED:]
    candidates = [_candidates(agent) for agent in peers]
    for agent, own in zip(peers, candidates, strict=True):
        if agent.qualifier:
            continue
        others = {words for theirs in candidates if theirs is not own for words in theirs}
        distinct = (words for words in own if words not in others)
        choices = itertools.chain(distinct, map(str, itertools.count(1)))
        agent.qualifier = next(choice for choice in choices if choice not in taken)
        title = _sayable(agent.place.title, agent.place)
        agent.is_named_by_title = agent.qualifier == title
        taken.add(agent.qualifier)


def mark_script(live: Sequence[Agent]) -> None:
    """A script beside the agents of its project takes a word, so that they keep their names."""
    if not all(agent.is_script for agent in live):
        for agent in live:
            if agent.is_script and not agent.qualifier.startswith(SCRIPT):
                agent.qualifier = f"{SCRIPT} {agent.qualifier}".strip()


def _candidates(agent: Agent) -> list[str]:
    place = agent.place
    window = place.window.replace("-", " ")  # It has no prefix: "claude-code" is not "code".
    sources = place.title, place.worktree, place.branch.rpartition("/")[2], window
    return [words for source in sources if source and (words := _sayable(source, place))]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _sayable(text: str, place: Place) -> str:
    words, known = _words(text), _words(place.project)
    # A project may have been renamed to keep its own name from being heard.
    if (own := _words(place.repository.rpartition("/")[2])) and own != known:
        words = f" {' '.join(words)} ".replace(f" {' '.join(own)} ", " ").split()
    if words[: len(known)] == known:
        del words[: len(known)]
    if len(words) > 1 and words[0] in _PREFIXES and " " not in text:
        del words[0]
    # A hash or a ticket's long number cannot be told from another by ear.
    words = [w for w in words if w not in _SMALL_WORDS and len(re.findall(r"\d", w)) < 5]
    return " ".join(words[:MAX_WORDS])[:MAX_CHARACTERS].strip()
