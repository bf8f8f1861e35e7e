"""Naming a language to the model, and noticing when it answers in another."""

import re
import unicodedata

from thanos_voice.words.language import base_language, is_english, language_of, normalised
from thanos_voice.words.patterns import deferred

# Code → name and, unless it is Latin, the scripts as Unicode's character names begin.
_LANGUAGES = {
    code: (name, tuple(scripts) or ("LATIN",))
    for code, name, *scripts in map(
        str.split,
        """ar Arabic ARABIC, bg Bulgarian CYRILLIC, bn Bengali BENGALI, ca Catalan, cs Czech,
        da Danish, de German, el Greek GREEK, en English, es Spanish, fa Persian ARABIC, fi Finnish,
        fil Filipino, fr French, he Hebrew HEBREW, hi Hindi DEVANAGARI, hr Croatian, hu Hungarian,
        id Indonesian, it Italian, ja Japanese CJK HIRAGANA KATAKANA, ko Korean HANGUL, ms Malay,
        nb Norwegian, nl Dutch, no Norwegian, pl Polish, pt Portuguese, ro Romanian,
        ru Russian CYRILLIC, sk Slovak, sv Swedish, ta Tamil TAMIL, th Thai THAI, tr Turkish,
        uk Ukrainian CYRILLIC, vi Vietnamese, zh Chinese CJK""".split(","),
    )
}
# Common English words that other languages do not share.
_ENGLISH = deferred(r"\b(?:the|and|with|been|now|you|your|this|that|it's|were|from|done)\b(?!-)")


def language_name(language: str) -> str:
    code = re.sub(r"[^a-z0-9-]", "", normalised(language))[:24]
    if base_language(code) not in _LANGUAGES:
        return f"the language whose code is {code}"
    name = _LANGUAGES[base_language(code)][0]
    return f"{name} ({code})" if "-" in code else name


def could_be_in(language: str, line: str) -> bool:
    """False for the wrong script, and for English in place of another language or the reverse."""
    english_words = set(_ENGLISH.findall(line.lower()))
    seems_english = is_english(language_of(line, language))
    if is_english(language) and not (seems_english or line.isascii()):  # "os" and "as" mislead.
        return False
    if not is_english(language) and len(english_words) + seems_english >= 2:
        return False
    if base_language(language) not in _LANGUAGES:
        return True
    scripts = _LANGUAGES[base_language(language)][1]
    letters = [unicodedata.name(c, "").startswith(scripts) for c in line if c.isalpha()]
    # Names from code stay in Latin letters in any language.
    return sum(letters) >= len(letters) * (0.8 if scripts == ("LATIN",) else 0.2)
