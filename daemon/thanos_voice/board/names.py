"""What tells apart the agents of one project. An agent keeps it while no other has it."""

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


def name_group(agent: Agent) -> tuple[str, bool, bool]:
    """Agents that have the same need words to tell them apart."""
    return agent.place.project, agent.is_excluded, agent.is_script


def qualify_all(live: Sequence[Agent]) -> None:
    """For when any of them may have lost its words, or changed its project."""
    groups: dict[tuple[str, bool, bool], list[Agent]] = {}
    for agent in sorted(live, key=lambda agent: agent.number):
        groups.setdefault(name_group(agent), []).append(agent)
    for peers in groups.values():
        holders: dict[str, Agent] = {}
        for agent in peers:
            if holders.setdefault(agent.qualifier, agent) is not agent:
                agent.qualifier = ""
        while len(peers) > 1 and not all(peer.qualifier for peer in peers):
            qualify(sorted(peers, key=lambda peer: not peer.qualifier))
    for (project, is_excluded, is_script), scripts in groups.items():
        if is_script:
            mark_script([*scripts, *groups.get((project, is_excluded, False), ())])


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
    # A project may be renamed to keep its own name from being heard.
    if own := _words(place.repository.rpartition("/")[2]):
        words = re.sub(rf"\b{' ?'.join(own)}( s)?\b", "", " ".join(words)).split()
    if words[: len(known)] == known:
        del words[: len(known)]
    if len(words) > 1 and words[0] in _PREFIXES and " " not in text:
        del words[0]
    # A hash or a ticket's long number cannot be told from another by ear.
    words = [w for w in words if w not in _SMALL_WORDS and len(re.findall(r"\d", w)) < 5]
    return " ".join(words[:MAX_WORDS])[:MAX_CHARACTERS].strip()
