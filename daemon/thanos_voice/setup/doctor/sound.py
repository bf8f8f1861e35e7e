"""Whether a line would be heard."""

from collections.abc import Iterator

from thanos_voice.base import system
from thanos_voice.base.errors import UserError
from thanos_voice.ipc import wire
from thanos_voice.ipc.reports import Status
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import VoiceSettings
from thanos_voice.setup.doctor.delivery import ask_if_able
from thanos_voice.setup.doctor.reaching import LOOK_SECONDS
from thanos_voice.setup.findings import Finding
from thanos_voice.sound import devices
from thanos_voice.sound.errors import CHOSEN_ABSENT, MUTED, NO_ANSWER, NO_VOLUME
from thanos_voice.sound.player import TURN_UP, UNMUTE, missing_device


def check_sound(settings: Settings, status: Status | None) -> Iterator[Finding]:
    voice = settings.voice
    reason = devices.why_unplayable(voice)
    if reason == MUTED:  # That is often meant, and soon over.
        yield Finding("sound", "warning", "The sound output is muted, or its volume is 0.", UNMUTE)
    elif reason:
        raise _explained(reason, voice)
    else:
        yield from _check_device(voice, status)
    if voice.volume == 0:
        yield Finding("sound", "warning", f"{NO_VOLUME}.", TURN_UP)
    if status and status.quiet:
        fix = "Run `thanos-voice unmute`." if status.muted else ""
        yield Finding("sound", "warning", f"Nothing is announced for now: {status.quiet}.", fix)


def _check_device(voice: VoiceSettings, status: Status | None) -> Iterator[Finding]:
    if of_daemon := ask_if_able(status, wire.LookAtDesktop("sound"), str, LOOK_SECONDS):
        raise UserError(
            f"This shell can play sound, but the daemon cannot: {of_daemon}.",
            "Run `thanos-voice install` here, to restart it with these settings and variables.",
        )
    if not voice.device or devices.has_device(voice.device):
        yield Finding("sound", "ok", f"Plays on {voice.device or 'the default device'}")
    else:
        absent = _explained(CHOSEN_ABSENT, voice)
        yield Finding("sound", "warning", absent.problem, absent.fix)


def _explained(reason: str, voice: VoiceSettings) -> UserError:
    if reason == NO_ANSWER:
        return UserError("The sound server does not answer.", "Restart it, or log in again.")
    if reason == CHOSEN_ABSENT:
        command = "`thanos-voice config set voice.device NAME`"
        fix = f"Connect it, or run {command} with one of: {', '.join(devices.output_devices())}."
        return UserError(missing_device(voice).problem, fix)
    return UserError("There is no sound device.", _how_to_get_a_device())


def _how_to_get_a_device() -> str:
    if devices.sound_is_off():
        return f"Unset {devices.NO_SOUND_VARIABLE}, which hides them all."
    remedy = "start PipeWire or PulseAudio"
    if system.is_macos():
        remedy = "choose an output under Sound in System Settings"
    return (
        f"Connect one, or {remedy}. On a remote machine, run the daemon on your own instead, and "
        "forward its socket."
    )
