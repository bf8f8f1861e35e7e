"""The way from a line to the ear: a voice, and a sound device."""

from collections.abc import Iterator

from thanos_voice.errors import UserError
from thanos_voice.keys import load_keys
from thanos_voice.reports import Status
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import CLOUD_ENGINES
from thanos_voice.setup.findings import Finding, from_text
from thanos_voice.sound.devices import output_devices
from thanos_voice.voices.catalogue import list_voices


def check_voice(settings: Settings, status: Status | None) -> Iterator[Finding]:
    engines = settings.voice.engines
    chosen = [entry for entry in list_voices(settings, load_keys()) if entry.engine in engines]
    # The daemon knows better: it has its own keys, and has met the engines' failures.
    usable = next((entry.engine for entry in chosen if entry.usable), None)
    speaking = status.voice.engine if status else usable
    complaints = [notice for notice in status.notices if notice.part == "voice"] if status else []
    passed_over = engines[: engines.index(speaking)] if speaking in engines else engines
    # A local engine giving way to the next is the design. A cloud one was asked for by name.
    is_fault = speaking is None or any(engine in CLOUD_ENGINES for engine in passed_over)
    troubles = [f"{notice.problem} {notice.fix}" for notice in complaints] or [
        entry.note for entry in chosen if entry.engine in passed_over and not entry.usable
    ]
    for trouble in troubles:
        yield from_text("voice", "failed" if is_fault else "warning", trouble)
    if speaking:
        entry = next((entry for entry in chosen if entry.engine == speaking and entry.usable), None)
        about = f" ({entry.name}). {entry.note}".rstrip(". ") if entry else ""
        yield Finding("voice", "ok", f"Uses {speaking}{about}")
    elif not troubles:
        raise UserError("None of voice.engines can speak.", "See `thanos-voice voices`.")


def check_sound(settings: Settings, status: Status | None) -> Iterator[Finding]:
    devices = output_devices()
    wanted = settings.voice.device
    if not devices:
        raise UserError(
            "There is no sound device.",
            "Connect one, or start PipeWire or PulseAudio. On a remote machine, run the daemon on "
            "your own instead, and forward its socket.",
        )
    # A running daemon reports this itself, and also knows the devices' addresses.
    if not status and not any(wanted.casefold() in device.casefold() for device in devices):
        problem = f'No device is named like voice.device, "{wanted}".'
        yield Finding("sound", "warning", problem, f"Connect it, or choose: {', '.join(devices)}.")
    else:
        yield Finding("sound", "ok", f"Plays on {wanted or 'the default device'}")
    if settings.voice.volume == 0:
        yield Finding("sound", "warning", "voice.volume is 0.", "Raise it in the settings.")
    if status and status.quiet:
        fix = "Run `thanos-voice unmute`." if status.muted else ""
        yield Finding("sound", "warning", f"Nothing is announced for now: {status.quiet}.", fix)
