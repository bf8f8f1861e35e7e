"""Templates in other languages: translated once by the model, then kept in the cache folder."""

import json
import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import trio

from thanos_voice.base import paths
from thanos_voice.base.bounded import remember
from thanos_voice.base.storage import decode_text, read_bounded, write_atomically
from thanos_voice.llm.errors import WriterError
from thanos_voice.llm.failures import SET_MODEL
from thanos_voice.llm.languages import could_be_in, language_name
from thanos_voice.llm.prompt import chat_body
from thanos_voice.llm.writer import Writer
from thanos_voice.words.language import is_english, normalised
from thanos_voice.words.length import count_words
from thanos_voice.words.patterns import deferred
from thanos_voice.words.speakable import speakable

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1 << 20
MAX_LANGUAGES_IN_MEMORY = 32
LINES_PER_CALL = 30
TOKENS_PER_LINE = 60
CALL_SECONDS = 60
# A model that cannot translate a line will not learn to; stop paying for it.
MAX_ATTEMPTS = 2

RULES = (
    "Translate each value of the JSON object from English into {language}. They are short lines "
    "that a voice says to a programmer about their coding agent. Keep the meaning, the tone and "
    "any word in curly brackets. Answer with one JSON object that has the same keys."
)
_PLACEHOLDER = deferred(r"\{\w*\}")

log = logging.getLogger(__name__)


class _Stored(msgspec.Struct):
    version: int
    lines: dict[str, str]


class Translations:
    def __init__(self, writer: Writer, call_seconds: float = CALL_SECONDS) -> None:
        self._writer = writer
        self._call_seconds = call_seconds
        self._known: dict[str, dict[str, str]] = {}
        self._attempts: Counter[tuple[str, str, str]] = Counter()
        self._fetching = trio.Lock()

    def known(self, language: str) -> Mapping[str, str]:
        """English line → translation. Never asks the model."""
        language = normalised(language)
        if language not in self._known:
            remember(self._known, language, _load(language), MAX_LANGUAGES_IN_MEMORY)
        return self._known[language]

    def forget_attempts(self) -> None:
        self._attempts.clear()

    async def fetch(self, language: str, lines: Sequence[str]) -> None:
        """Translate what is missing. Raises WriterError if any still is, but keeps the rest."""
        language = normalised(language)
        if is_english(language):
            return
        async with self._fetching:
            model = self._writer.settings.model
            missing = [line for line in dict.fromkeys(lines) if line not in self.known(language)]
            due = [line for line in missing if self._attempts[language, model, line] < MAX_ATTEMPTS]
            for start in range(0, len(due), LINES_PER_CALL):
                batch = due[start : start + LINES_PER_CALL]
                fresh = await self._translate(language, batch)
                self._attempts.update((language, model, x) for x in batch if x not in fresh)
                if fresh:
                    self._known[language] = {**self.known(language), **fresh}
                    await trio.to_thread.run_sync(_save, language, self._known[language])
            if left := sum(line not in self.known(language) for line in missing):
                raise WriterError(
                    f"the model gave no usable translation for {left} of {len(missing)} lines",
                    f"Add translations to the pack, or choose a stronger model: {SET_MODEL}.",
                )

    async def _translate(self, language: str, lines: Sequence[str]) -> dict[str, str]:
        numbered = {str(number): line for number, line in enumerate(lines, 1)}
        messages = [
            ("system", RULES.format(language=language_name(language))),
            ("user", json.dumps(numbered, ensure_ascii=False)),
        ]
        body = chat_body(messages, TOKENS_PER_LINE * (len(lines) + 1), self._writer.settings)
        answer, _ = await self._writer.ask(body, self._call_seconds)
        try:
            # Models like to wrap JSON in a code block or a remark.
            given = json.loads(answer[answer.index("{") : answer.rindex("}") + 1])
        except (ValueError, RecursionError):
            return {}
        # With other keys, a "failed" line might get the words of a "done" line.
        if given.keys() != numbered.keys():
            return {}
        checked = {line: _checked(line, given[key], language) for key, line in numbered.items()}
        uses = Counter(checked.values())
        return {line: text for line, text in checked.items() if text and uses[text] <= 2}


def _checked(line: str, given: object, language: str) -> str:
    if not isinstance(given, str) or len(given) > 4 * len(line) + 40:
        return ""
    names = _PLACEHOLDER.findall(given)
    if sorted(names) != sorted(_PLACEHOLDER.findall(line)):
        return ""
    # A plain word carries each placeholder through the cleaning.
    parts = speakable(_PLACEHOLDER.sub("Ǯ", given)).split("Ǯ")
    if len(parts) != len(names) + 1 or not could_be_in(language, " ".join(parts)):
        return ""
    text = "".join(part + name for part, name in zip(parts, [*names, ""], strict=True))
    is_copy = count_words(line) > 2 and text.casefold() == line.casefold()
    return "" if is_copy or count_words(text) > 2 * count_words(line) + 6 else text


def _path(language: str) -> Path:
    return paths.cache_dir() / "translations" / f"{re.sub(r'[^a-z0-9-]', '', language)[:24]}.json"


def _load(language: str) -> dict[str, str]:
    try:
        text = decode_text(read_bounded(_path(language), MAX_FILE_BYTES))
        stored = msgspec.json.decode(text, type=_Stored)
    except (OSError, ValueError, RecursionError):
        return {}
    return stored.lines if stored.version == FORMAT_VERSION else {}


def _save(language: str, lines: dict[str, str]) -> None:
    data = msgspec.json.format(msgspec.json.encode(_Stored(FORMAT_VERSION, lines)))
    try:
        write_atomically(_path(language), data + b"\n")
    except OSError as error:
        log.warning("Cannot keep translations in %s: %s", _path(language), error.strerror)
