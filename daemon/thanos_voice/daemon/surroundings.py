"""What the watchers of the user's desk add up to: whether it is a time for quiet, and why."""

from datetime import datetime
from typing import NamedTuple

from thanos_voice.board import reasons
from thanos_voice.daemon.configuration import Configuration
from thanos_voice.outputs.situation import Situation
from thanos_voice.presence.away import AwayWatcher
from thanos_voice.presence.calls import CallWatcher
from thanos_voice.presence.mute import Mute
from thanos_voice.presence.wake import WakeWatcher
from thanos_voice.speech.quiet import quiet_reason, within_hours


class Surroundings(NamedTuple):
    mute: Mute
    calls: CallWatcher
    wake: WakeWatcher
    away: AwayWatcher

    def quiet(self, configuration: Configuration, now: float) -> str | None:
        return reasons.SLEPT if self.wake.is_dark else self._quiet_when_awake(configuration, now)

    def situation(self, configuration: Configuration, now: float) -> Situation:
        asleep = reasons.SLEPT if self.wake.is_dark else None
        return Situation(
            self._quiet_when_awake(configuration, now) or asleep,
            within_hours(configuration.settings.quiet.hours, datetime.fromtimestamp(now).time()),
            self.calls.in_call,
            bool(self.away.is_locked),
            self.away.is_away,
            self.away.away_since,
        )

    def _quiet_when_awake(self, configuration: Configuration, now: float) -> str | None:
        quiet = configuration.settings.quiet
        return quiet_reason(
            muted=self.mute.is_on(now),
            has_faulty_settings=configuration.is_silent,
            in_call=self.calls.in_call,
            hours=quiet.hours,
            local_time=datetime.fromtimestamp(now).time(),
            is_locked=quiet.when_locked and bool(self.away.is_locked),
        )
