"""A host that also runs Claude Code's hooks sends each event twice, if both are registered."""

from thanos_voice.base.bounded import remember
from thanos_voice.events import Event, text_mark
from thanos_voice.hosts import HOSTS

COPY_SECONDS = 30  # Hooks run in turn, and other people's may come between ours.
MAX_UNPAIRED = 512


class Copies:
    def __init__(self) -> None:
        self._unpaired: dict[object, float] = {}
        self._with_own_hook: dict[tuple[str, str], None] = {}

    def has_own_hook(self, event: Event) -> bool:
        return event.key in self._with_own_hook

    def is_copy(self, event: Event, now: float) -> bool:
        """Whether the same has come through the other hook. Either may be the first."""
        if not (event.host in HOSTS and HOSTS[event.host].runs_claude_hooks):
            return False
        if not event.is_from_claude_hook:
            remember(self._with_own_hook, event.key, None, MAX_UNPAIRED)
        words = text_mark(event.prompt + event.reply)
        same = event.key, event.type, event.turn, event.sent, event.subagent, event.call, words
        other = self._unpaired.pop((same, not event.is_from_claude_hook), None)
        if other is not None and now - other < COPY_SECONDS:
            return True
        remember(self._unpaired, (same, event.is_from_claude_hook), now, MAX_UNPAIRED)
        return False
