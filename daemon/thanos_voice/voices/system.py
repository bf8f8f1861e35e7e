"""The voice that comes with the machine: `say` on macOS, espeak-ng elsewhere."""

import io
import re
import shutil
import tempfile
import wave
from pathlib import Path

from thanos_voice.children import ChildError, run_child
from thanos_voice.keys import Keys
from thanos_voice.settings.schema import Settings
from thanos_voice.sound.clip import SAMPLE_BYTES, Clip
from thanos_voice.sound.decode import decode_audio
from thanos_voice.storage import read_bounded
from thanos_voice.voices import languages
from thanos_voice.voices.engine import Engine
from thanos_voice.voices.faults import AWHILE_SECONDS, LASTING_SECONDS, EngineError, Fault
from thanos_voice.voices.voice import Voice
from thanos_voice.words.language import base_language, normalised

TAKE_SECONDS = 10
MAX_TAKE_BYTES = 8 << 20
ESPEAK_TITAN = ("-p", "35", "-s", "170")  # Its own pitch is 50, at 175 words a minute.
# Men's voices first. The system's default may speak any language, so it is never relied on.
SAY_FAVOURITES = ("Daniel", "Alex", "Markus", "Thomas", "Jorge", "Luca", "Xander", "Reed")
_SAY_ROW = re.compile(r"^(\S.{0,80}?) +([a-z]{2,3}[_-]\w{2,8}) +#", re.MULTILINE)


class _System(Engine):
    name = "system"
    title = "The system voice"

    async def _call(self, argv: list[str], text: str = "") -> bytes:
        """Text goes in on stdin, where it can be neither an option nor seen in `ps`."""
        try:
            status, output, _ = await run_child(
                argv, stdin=text.encode(), seconds=TAKE_SECONDS, max_output=MAX_TAKE_BYTES
            )
        except ChildError as error:
            raise EngineError(Fault(f"The system voice failed: {error}.")) from None
        if status:
            raise self._broken(f"exited with status {status}")
        return output

    def _broken(self, how: str) -> EngineError:
        fix = "Check system.voice in the settings, and that the program speaks when run by hand."
        return EngineError(Fault(f"The system voice {how}.", fix, scope="voice"))


class Espeak(_System):
    def configure(self, settings: Settings, keys: Keys) -> None:
        super().configure(settings, keys)
        self._program = shutil.which("espeak-ng")

    def _voice_name(self, voice: Voice) -> str | None:
        chosen = self.settings.system.voice
        code = base_language(chosen.partition("+")[0])
        if chosen and base_language(voice.language) == (code if code in languages.ESPEAK else "en"):
            return f"espeak-ng {chosen}"
        for spelling in languages.spellings(voice.language):
            if spelling in languages.ESPEAK:
                return f"espeak-ng {'en-us' if spelling == 'en' else spelling}"
        return None

    def _missing(self, voice: Voice) -> Fault | None:
        if self._program is None:
            return Fault(
                "There is no system voice.", "Install espeak-ng, then run `thanos-voice reload`."
            )
        return super()._missing(voice)

    async def _synthesize(self, text: str, voice: Voice) -> Clip:
        name = self.voice_name(voice)
        if not (self._program and name):
            raise self._broken("is gone")
        style = ESPEAK_TITAN if self.settings.voice.character else ()
        options = ["--stdin", "--stdout", "-b", "1", "-v", name.partition(" ")[2], *style]
        data = await self._call([self._program, *options], text)
        try:
            # The lengths in its header are placeholders, which `wave` takes as "to the end".
            with wave.open(io.BytesIO(data)) as file:
                if (file.getnchannels(), file.getsampwidth()) == (1, SAMPLE_BYTES):
                    return Clip(file.readframes(len(data)), file.getframerate())
        except (wave.Error, EOFError):
            pass
        raise self._broken("wrote no usable audio")


class Say(_System):
    def configure(self, settings: Settings, keys: Keys) -> None:
        super().configure(settings, keys)
        self._installed: dict[str, str] = {}  # A voice's name → its language.

    def _voice_name(self, voice: Voice) -> str | None:
        """Says what was asked for, so that it is known without running `say`."""
        code = _apple_family(voice.language)
        known = set(map(base_language, self._installed.values())) or languages.SAY
        name = self.settings.system.voice
        return f"say {normalised(voice.language)} {name}".strip() if code in known else None

    async def _synthesize(self, text: str, voice: Voice) -> Clip:
        if not self._installed:
            listing = (await self._call(["say", "-v", "?"])).decode(errors="replace")
            self._installed = {name: normalised(t) for name, t in _SAY_ROW.findall(listing)}
            self._forget_voices()
        name = self._pick(voice.language)
        try:
            with tempfile.TemporaryDirectory(prefix="thanos-voice-") as folder:
                path = Path(folder, "take.wav")
                form = ["--file-format=WAVE", "--data-format=LEI16@22050"]
                await self._call(["say", "-v", name, *form, "-o", str(path), "-f", "-"], text)
                return decode_audio(read_bounded(path, MAX_TAKE_BYTES))
        except OSError as error:
            problem = f"The system voice cannot use a temporary file: {error.strerror}."
            raise EngineError(Fault(problem, "Free some space.", AWHILE_SECONDS)) from None
        except ValueError:
            raise self._broken("wrote no usable audio") from None

    def _pick(self, language: str) -> str:
        def rank(name: str) -> tuple[bool, bool, int]:
            short = name.partition(" (")[0]
            return (
                self.settings.system.voice.lower() not in (name.lower(), short.lower()),
                self._installed[name] != normalised(language),
                (*SAY_FAVOURITES, short).index(short),
            )

        code = _apple_family(language)
        fitting = [name for name, tag in self._installed.items() if base_language(tag) == code]
        if not fitting:
            problem = f'macOS has no voice for the language "{language}".'
            fix = "Add one in System Settings, under Accessibility, then run `thanos-voice reload`."
            raise EngineError(Fault(problem, fix, LASTING_SECONDS, "voice"))
        return min(fitting, key=rank)


def _apple_family(language: str) -> str:
    code = base_language(language)
    return "nb" if code == "no" else code
