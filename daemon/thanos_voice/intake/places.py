"""What is known of the agents' folders, and when to look at one again."""

from functools import partial

import trio

from thanos_voice import events
from thanos_voice.base.bounded import remember
from thanos_voice.board.board import Board
from thanos_voice.events import Event, EventType
from thanos_voice.intake.disk import Disk
from thanos_voice.intake.projects import (
    Place,
    find_place,
    is_place_of,
    place_by_name,
    unchanged_places,
)

MAX_PLACES = 512
# The end of a tool call looks for a new branch at most this often, and a prompt for a repository.
LOOK_AGAIN_SECONDS = 1

# These are never spoken at once, so they can wait while we see whether a name has changed.
BEGINNINGS = (EventType.SESSION_STARTED, EventType.CLEARED, EventType.PROMPTED)


class Places:
    def __init__(self, board: Board, disk: Disk) -> None:
        self._board = board
        self._disk = disk
        self._places: dict[str, Place] = {}
        self._looked_at: dict[str, float] = {}
        self._worktrees: dict[tuple[tuple[str, str], str], Place] = {}  # By agent and folder.

    def knows(self, folder: str) -> bool:
        return folder in self._places

    def still_holds(self, labelled: Event) -> bool:
        """Whether its folder is known, and has not gone to another project since."""
        return self.knows(labelled.folder) and is_place_of(labelled, self.of(labelled))

    def found_since(self, labelled: Event) -> Place | None:
        """If it came from no branch, its folder's present repository may be its own."""
        is_on_no_branch = not (labelled.worktree or labelled.branch)
        return self.of(labelled) if is_on_no_branch and self.knows(labelled.folder) else None

    def look_at_all_again(self) -> None:
        """Each at its next event."""
        self._looked_at.clear()

    def needs_look(self, event: Event) -> bool:
        if event.remote or not event.folder:
            return False
        if event.folder not in self._places or event.folder not in self._looked_at:
            return True
        is_due = trio.current_time() - self._looked_at[event.folder] >= LOOK_AGAIN_SECONDS
        if self._places[event.folder].branch is None:  # It may have become a repository.
            is_wanted = is_due if event.type is EventType.PROMPTED else event.type in BEGINNINGS
            return is_wanted and not self._disk.is_busy
        return is_due if event.type is EventType.TOOL_ENDED else event.type in BEGINNINGS

    async def look(self, event: Event) -> None:
        remember(self._looked_at, event.folder, trio.current_time(), MAX_PLACES)
        known = self._places.get(event.folder) or self._on_board(event)
        found = await self._disk.read(partial(find_place, known=known), event.folder)
        place = found or known or place_by_name(event.folder)
        remember(self._places, event.folder, place, MAX_PLACES)

    async def look_at_restored(self) -> bool:
        """At the folders of the board's agents and news. Returns whether any is still the same."""
        restored = [
            event
            for agent in self._board.agents.values()
            for event in (agent.event(EventType.WORKING), *(news.event for news in agent.news()))
            if event.folder and not event.remote
        ]
        places = await self._disk.read(unchanged_places, restored) if restored else None
        for folder, place in (places or {}).items():
            remember(self._places, folder, self._places.get(folder, place), MAX_PLACES)
        return bool(places)

    def of(self, event: Event) -> Place:
        """An agent stays in its removed worktree, even if a dev server makes the folder again."""
        place = None if event.remote else self._places.get(event.folder)
        is_plain_folder = place and place.branch is None and not place.worktree
        if place and is_plain_folder and (own := self._earlier_worktree(event)):
            return own._replace(folder=place.folder)
        return place or place_by_name(event.folder)

    def note(self, labelled: Event) -> None:
        if labelled.worktree:
            key = labelled.key, labelled.folder
            remember(self._worktrees, key, _place_of(labelled), MAX_PLACES)

    def _earlier_worktree(self, event: Event) -> Place | None:
        """What its folder was when the event came, or else when its agent was last there."""
        if event.worktree:
            return _place_of(event)
        own = self._on_board(event) or self._worktrees.get((event.key, event.folder))
        return own if own and own.worktree else None

    def _on_board(self, event: Event) -> Place | None:
        """Unlike our own tables, the board survives a restart."""
        agent = self._board.agents.get(event.key)
        return _place_of(agent.place) if agent and agent.place.folder == event.folder else None


def _place_of(there: Event | events.Place) -> Place:
    return Place(there.folder, there.repository, there.worktree, there.branch)
