"""The voice that comes with the machine: `say` on macOS, espeak-ng elsewhere."""

import contextlib
import io
import re
import shutil
import subprocess
import tempfile
import wave
from pathlib import Path

from thanos_voice.base import system
from thanos_voice.base.children import ChildError, run_child
from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.base.spending import Ledger
from thanos_voice.base.storage import read_bounded
from thanos_voice.settings.keys import Keys
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.clip import SAMPLE_BYTES, Clip
from thanos_voice.sound.decode import decode_audio
from thanos_voice.voices.engine import Engine
from thanos_voice.voices.faults import AWHILE_SECONDS, LASTING_SECONDS, EngineError
from thanos_voice.voices.voice import Voice, spellings
from thanos_voice.words.language import base_language, normalised
from thanos_voice.words.patterns import deferred

RECORDING_SECONDS = 10
MAX_RECORDING_BYTES = 8 << 20
# espeak-ng connects to it even to write a file, and would hang with one that is frozen.
NO_SOUND_SERVER = {"PULSE_SERVER": "unix:/dev/null"}
ESPEAK_TITAN = ("-p", "35", "-s", "170")  # Its own pitch is 50, at 175 words a minute.
# Men's voices first. The system's default may speak any language, so it is never relied on.
SAY_FAVOURITES = ("Daniel", "Alex", "Markus", "Thomas", "Jorge", "Luca", "Xander")
SAY_QUALITIES = ("(Premium)", "(Enhanced)")
# The Eloquence voices, which come in many languages, and the old synthesizers and jokes.
SAY_ROBOTS = frozenset(
    "Eddy,Flo,Grandma,Grandpa,Jacques,Reed,Rocko,Sandy,Shelley,"
    "Agnes,Albert,Bad News,Bahh,Bells,Boing,Bruce,Bubbles,Cellos,Deranged,Fred,Good News,"
    "Hysterical,Jester,Junior,Kathy,Organ,Pipe Organ,Princess,Ralph,Superstar,Trinoids,Whisper,"
    "Wobble,Zarvox".split(",")
)
SAY_RANKING_VERSION = 3  # Raise it when another voice may be picked, so that clips are made anew.
_SAY_ROW = deferred(r"^(\S.{0,80}?) +([a-z]{2,3}[_-][\w@=]{2,30}) +#", re.MULTILINE)

# As of espeak-ng 1.51. Japanese is left out: it reads each kanji as "Chinese letter", in English.
ESPEAK_LANGUAGES = frozenset(
    "af am an ar as az ba be bg bn bs ca cs cv cy da de el en en-gb en-us eo es es-419 et eu fa fi "
    "fr fr-be fr-ch ga gd gn gu he hi hr ht hu hy ia id is it ka kk kl kn ko ku ky la lb lt lv mi "
    "mk ml mr ms mt my nb ne nl no om or pa pl pt pt-br qu ro ru sd si sk sl sq sr sv sw ta te th "
    "tk tn tr tt ug uk ur uz vi yue zh".split()
)

# What macOS is expected to have, until `say` has been asked.
SAY_LANGUAGES = frozenset(
    "ar cs da de el en es fi fr he hi hu id it ja ko nb nl pl pt ro ru sk sv th tr zh".split()
)


def for_this_machine(name: str, settings: Settings, keys: Keys, ledger: Ledger) -> Engine:
    return (Say if system.is_macos() else Espeak)(name, settings, keys, ledger)


class _System(Engine):
    title = "The system voice"

    def _chosen(self, voice: Voice) -> str:
        return voice.chosen_for(self.name) or self.settings.system.voice

    async def _call(self, argv: list[str], text: str = "") -> bytes:
        """Text goes in on stdin, where it can be neither an option nor seen in `ps`."""
        try:
            status, output, _ = await run_child(
                argv,
                stdin=text.encode(),
                seconds=RECORDING_SECONDS,
                max_output=MAX_RECORDING_BYTES,
                more_env=NO_SOUND_SERVER,
            )
        except ChildError as error:
            raise EngineError(f"The system voice failed: {error}.") from None
        if status:
            raise self._broken(f"exited with status {status}")
        return output

    def _broken(self, how: str) -> EngineError:
        fix = (
            "Run `thanos-voice config unset system.voice`, look for a mistaken system voice under "
            "projects.voices, and check that the program speaks when run by hand."
        )
        return EngineError(f"The system voice {how}.", fix, scope="voice")


class Espeak(_System):
    uses_espeak = True

    def _voice_name(self, voice: Voice) -> str | None:
        chosen = self._chosen(voice)
        code = base_language(chosen.partition("+")[0])
        if chosen and base_language(voice.language) == (code if code in ESPEAK_LANGUAGES else "en"):
            return f"espeak-ng {chosen}"
        for spelling in spellings(voice.language):
            if spelling in ESPEAK_LANGUAGES:
                return f"espeak-ng {'en-us' if spelling == 'en' else spelling}"
        return None

    def _missing(self, voice: Voice) -> EngineError | None:
        if not shutil.which("espeak-ng"):
            return EngineError(
                "There is no system voice.", "Install espeak-ng, then run `thanos-voice reload`."
            )
        return super()._missing(voice)

    def check_settings(self, before: Settings, *, may_download: bool) -> None:
        name = self.settings.system.voice
        if not (may_download and name and name != before.system.voice):
            return  # Only a command has the time to ask.
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            argv = ["espeak-ng", "-q", "-v", name, ""]
            if subprocess.run(argv, capture_output=True, timeout=RECORDING_SECONDS).returncode:
                problem = f"espeak-ng has no voice named {plain(name)[:60]}."
                raise UserError(problem, "Choose one from `espeak-ng --voices`.")

    async def _synthesize(self, text: str, voice: Voice) -> Clip:
        if not (name := self.voice_name(voice)):
            raise self._broken("is gone")
        style = ESPEAK_TITAN if self.settings.voice.character else ()
        options = ["--stdin", "--stdout", "-b", "1", "-v", name.partition(" ")[2], *style]
        data = await self._call(["espeak-ng", *options], text)
        # The lengths in its header are placeholders, which `wave` takes as "to the end".
        with contextlib.suppress(wave.Error, EOFError), wave.open(io.BytesIO(data)) as file:
            if (file.getnchannels(), file.getsampwidth()) == (1, SAMPLE_BYTES):
                return Clip(file.readframes(len(data)), file.getframerate())
        raise self._broken("wrote no usable audio")


class Say(_System):
    def configure(self, settings: Settings, keys: Keys) -> None:
        super().configure(settings, keys)
        self._installed: dict[str, str] = {}  # A voice's name → its language.

    def _voice_name(self, voice: Voice) -> str | None:
        """Says what was asked for, so that it is known without running `say`."""
        code = _apple_family(voice.language)
        known = set(map(base_language, self._installed.values())) or SAY_LANGUAGES
        name = self._chosen(voice)
        return f"say {normalised(voice.language)} {name}".strip() if code in known else None

    def _styles(self, voice: Voice) -> list[object]:
        return [(style, SAY_RANKING_VERSION) for style in super()._styles(voice)]

    async def _synthesize(self, text: str, voice: Voice) -> Clip:
        if not self._installed:
            listing = (await self._call(["say", "-v", "?"])).decode(errors="replace")
            self._installed = {name: normalised(t) for name, t in _SAY_ROW.findall(listing)}
            self._forget_voices()
        name = self._pick(voice)
        try:
            with tempfile.TemporaryDirectory(prefix="thanos-voice-") as folder:
                path = Path(folder, "recording.wav")
                form = ["--file-format=WAVE", "--data-format=LEI16@22050"]
                await self._call(["say", "-v", name, *form, "-o", str(path), "-f", "-"], text)
                return decode_audio(read_bounded(path, MAX_RECORDING_BYTES))
        except OSError as error:
            problem = f"The system voice cannot use a temporary file: {error.strerror}."
            raise EngineError(problem, "Free some space.", AWHILE_SECONDS) from None
        except ValueError:
            raise self._broken("wrote no usable audio") from None

    def _pick(self, voice: Voice) -> str:
        chosen, language = self._chosen(voice).lower(), voice.language

        def rank(name: str) -> tuple[int, ...]:
            short = name.partition(" (")[0]
            return (
                chosen != name.lower(),
                chosen != short.lower(),
                "@" in self._installed[name],  # A dialect.
                self._installed[name] != normalised(language),
                short in SAY_ROBOTS,
                *(quality not in name for quality in SAY_QUALITIES),
                (*SAY_FAVOURITES, short).index(short),
            )

        code = _apple_family(language)
        fitting = [name for name, tag in self._installed.items() if base_language(tag) == code]
        if not fitting:
            problem = f'macOS has no voice for the language "{language}".'
            fix = "Add one in System Settings, under Accessibility, then run `thanos-voice reload`."
            raise EngineError(problem, fix, LASTING_SECONDS, "voice")
        return min(fitting, key=rank)


def _apple_family(language: str) -> str:
    code = base_language(language)
    return "nb" if code == "no" else code
