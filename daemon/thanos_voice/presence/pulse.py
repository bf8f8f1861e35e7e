"""Who records from a microphone, according to PulseAudio or PipeWire's PulseAudio service.

Importing this module raises OSError where libpulse is missing.
"""

from typing import Any

import pulsectl

from thanos_voice.presence.recorders import Recorder
from thanos_voice.sound.errors import DetectionError
from thanos_voice.sound.pulse_client import PulseClient

MAX_METER_RATE = 1000  # samples a second. Level meters ask for 25 to 200.
# The first two are set by PipeWire on level meters, the others on its loopbacks and filters.
NOT_A_CALL_IF_TRUE = ("stream.monitor", "resample.peaks", "node.virtual")
NOT_A_CALL_IF_SET = ("node.link-group",)
MIXERS = (
    "org.PulseAudio.pavucontrol",
    "org.gnome.VolumeControl",
    "org.kde.kmixd",
    "org.kde.plasma-pa",
    "org.mate.VolumeControl",
)
_NO_INDEX = 0xFFFF_FFFF


class _Client(PulseClient):
    def _pulse_info_cb(self, kind: type, entries: list[Any], *rest: Any) -> None:
        """pulsectl keeps an entry's sample format as a pointer, which libpulse then frees."""
        count = len(entries)
        super()._pulse_info_cb(kind, entries, *rest)
        for entry in entries[count:]:
            entry.rate = entry.sample_spec.rate


class PulseMicrophones:
    def __init__(self) -> None:
        self._changed = False
        self._client = _Client()
        self._client.event_callback_set(self._note_change)
        try:
            with self._client.asking("no PulseAudio or PipeWire server is running"):
                self._client.connect()
                self._client.event_mask_set("source_output")
        except DetectionError:
            self.close()
            raise

    def recorders(self) -> list[Recorder]:
        self._changed = False
        with self._client.asking():
            streams = self._client.source_output_list()
            sources = self._client.source_list() if streams else ()
        microphones = {source.index for source in sources if source.monitor_of_sink == _NO_INDEX}
        return [_recorder(s) for s in streams if s.source in microphones and _is_call(s)]

    def wait_for_change(self, seconds: float) -> bool:
        if not self._changed:
            with self._client.asking():
                self._client.event_listen(seconds)
        return self._changed

    def close(self) -> None:
        self._client.close()

    def _note_change(self, _: object) -> None:
        self._changed = True
        raise pulsectl.PulseLoopStop


def _recorder(stream: Any) -> Recorder:
    names = [
        stream.proplist.get(f"application.{k}") or "" for k in ("name", "process.binary", "id")
    ]
    return Recorder(next(filter(None, names), stream.proplist.get("node.name") or ""), tuple(names))


def _is_call(stream: Any) -> bool:
    return not (
        stream.corked
        or stream.client == _NO_INDEX  # The server's own, such as an echo canceller.
        or (stream.driver or "").startswith("module-")
        or stream.resample_method == "peaks"
        or 0 < stream.rate <= MAX_METER_RATE
        or any(stream.proplist.get(key) == "true" for key in NOT_A_CALL_IF_TRUE)
        or any(map(stream.proplist.get, NOT_A_CALL_IF_SET))
        or _recorder(stream).is_among(MIXERS)
    )
