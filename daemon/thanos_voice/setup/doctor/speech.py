"""What a line is made from: a pack and a voice."""

from collections.abc import Iterator

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import counted, plain
from thanos_voice.ipc.reports import Status
from thanos_voice.settings.keys import load_keys
from thanos_voice.settings.schema import Settings
from thanos_voice.settings.voice import is_local
from thanos_voice.setup.findings import Finding, failure
from thanos_voice.speech.consent import project_voice_faults
from thanos_voice.speech.openpeon import CATEGORIES
from thanos_voice.speech.pack_files import load_pack, no_sound_error, packs_by_setting
from thanos_voice.speech.sounds import unplayable
from thanos_voice.voices.catalogue import build_engine, list_voices
from thanos_voice.voices.voice import Voice
from thanos_voice.words.packs import TEMPLATE_KINDS

MAX_SOUNDS_SHOWN = 3
REPLACE = "Replace the file, then run `thanos-voice reload`. Meanwhile it is left out."


def check_voice(settings: Settings, status: Status | None) -> Iterator[Finding]:
    yield from _check_packs(settings, status)
    engines, keys = settings.voice.engines, load_keys()
    faults = list(project_voice_faults(settings, lambda name: build_engine(name, settings, keys)))
    yield from (failure("voice", fault) for fault in faults)
    chosen = [entry for entry in list_voices(settings, keys) if entry.engine in engines]
    # The daemon knows better: it has its own keys, and has met the engines' failures.
    usable = next((entry.engine for entry in chosen if entry.usable), None)
    speaking = status.voice.engine if status else usable
    told, notices = {fault.problem for fault in faults}, status.notices if status else []
    complaints = [n for n in notices if n.part == "voice" and n.problem not in told]
    passed_over = engines[: engines.index(speaking)] if speaking in engines else engines
    # A local engine giving way to the next is the design. A cloud one was asked for by name.
    is_fault = speaking is None or not all(map(is_local, passed_over))
    voice = Voice(engines=engines, language=settings.voice.language)
    lacks = (build_engine(n, settings, keys).missing(voice) for n in dict.fromkeys(passed_over))
    troubles = complaints or [error.notice() for error in lacks if error]
    for trouble in troubles:
        yield Finding("voice", "failed" if is_fault else "warning", trouble.problem, trouble.fix)
    if speaking:
        engine = build_engine(speaking, settings, keys)
        # The daemon may have a key that this shell has not.
        if not engine.missing(voice) and (warning := engine.check_account()):
            yield Finding("voice", "warning", warning.problem, warning.fix)
        entry = next((entry for entry in chosen if entry.engine == speaking and entry.usable), None)
        about = f" ({entry.name}). {entry.note}".rstrip(". ") if entry else ""
        yield Finding("voice", "ok", f"Uses {speaking}{about}")
    elif not troubles:
        raise UserError("None of voice.engines can speak.", "See `thanos-voice voices`.")


def _check_packs(settings: Settings, status: Status | None) -> Iterator[Finding]:
    told = " ".join(notice.problem for notice in status.notices) if status else ""
    first_keys: dict[str, str] = {}
    for key, name in packs_by_setting(settings).items():
        first_keys.setdefault(name, key)
    for name, key in first_keys.items():
        try:
            loaded = load_pack(name, key)
        except UserError as error:
            if error.problem not in told:
                yield failure("pack", error)
            continue
        broken = unplayable(loaded.sound_files())
        faults = [fault for fault in (*loaded.left_out, *broken.values()) if fault not in told]
        for fault in faults[:MAX_SOUNDS_SHOWN]:
            yield Finding("pack", "warning", fault, REPLACE)
        if len(faults) > MAX_SOUNDS_SHOWN:
            yield Finding("pack", "warning", f"{len(faults)} sounds in all cannot be played.")
        count = len(loaded.sound_files()) - len(broken)
        if loaded.sounds and not count:
            if (silent := no_sound_error(name)).problem not in told:
                yield failure("pack", silent)
        elif loaded.sounds:
            playable = {
                category
                for category, sounds in loaded.sounds.items()
                if any(loaded.file_of(sound) not in broken for sound in sounds)
            }
            spoken = [kind for kind in TEMPLATE_KINDS if CATEGORIES.get(kind) not in playable]
            detail = f"{counted(count, 'sound')}, and our own words for {', '.join(spoken)}"
            yield Finding("pack", "ok", f"{plain(name)}: {detail}")
