"""Language codes, and which language an excerpt is in, so that the right voice reads it."""

import functools
import re
import unicodedata
from collections import Counter

SAMPLE_CHARACTERS = 1500
MIN_COMMON_WORDS = 2

# The first word of a letter's Unicode name → the languages written with it, the likeliest first.
_SCRIPTS = {
    "HIRAGANA": ("ja",),
    "KATAKANA": ("ja",),
    "CJK": ("zh", "ja"),
    "HANGUL": ("ko",),
    "CYRILLIC": ("ru", "uk", "bg", "sr", "be", "kk", "mk"),
    "ARABIC": ("ar", "fa", "ur"),
    "DEVANAGARI": ("hi", "mr", "ne"),
    "HEBREW": ("he",),
    "GREEK": ("el",),
    "THAI": ("th",),
    "BENGALI": ("bn",),
    "TAMIL": ("ta",),
}
_COMMON_WORDS = {
    "en": "the and is are was to of it that with for have has now all not i you in a on no do an",
    "de": "der die das und ist sind nicht ich habe wurde jetzt alle mit den ein eine für auf im",
    "fr": "le la les et est sont des une je j'ai pas dans pour tous avec été du que sur maintenant",
    "es": "el la los las y es están una para con todos todas se del que ahora he por en ha de",
    "pt": "o os as e é foi não uma para com todos agora foram da do que está em no de estão",
    "it": "il gli è sono ho non una per con tutti ora che della stato di nel la le e",
    "nl": "de het een en zijn niet ik heb nu alle met van voor dat op",
    "pl": "i nie jest się na że wszystkie teraz został w z są oraz",
    "sv": "och är att det inte jag har alla nu med för på som",
    "tr": "ve bir bu için ile tüm artık değil olarak şimdi",
    "id": "dan yang sudah telah tidak semua dengan untuk saya di ini sekarang",
}
_COMMON_SETS = {tag: frozenset(words.split()) for tag, words in _COMMON_WORDS.items()}
# These share many words with English or a neighbour, so each counts only for a user who speaks it.
_NORWEGIAN = "og er jeg har ikke alle nå med på som det den en et i for til av å ble fra"
_WORDS_IF_EXPECTED = {
    "cs": "a je jsou jsem se na v ve že to všechny nyní teď byl byla bylo není pro z do",
    "da": "og er jeg har ikke alle nu med på som det den de en et i for til af blev fra",
    "fi": "ja on ovat ei nyt kaikki että se myös oli olen mutta kun sekä",
    "hu": "a az és is nem hogy egy van minden már meg de vagy volt lett",
    "nb": _NORWEGIAN,
    "no": _NORWEGIAN,
    "ro": "și este sunt nu cu de la în pe pentru toate acum au a fost un o din că",
    "vi": "và đã là của các không tôi trong cho được với tất cả này",
}


def normalised(language: str) -> str:
    """One spelling: "pt_BR" becomes "pt-br"."""
    return language.strip().lower().replace("_", "-")


def base_language(language: str) -> str:
    return normalised(language).partition("-")[0]


def is_english(language: str) -> bool:
    return base_language(language) == "en"


@functools.lru_cache(maxsize=64)  # Many rules ask it of one sentence.
def looks_english(text: str) -> bool:
    """Whether rules that were written for English apply to it."""
    has_foreign_sign = re.search("[\u3040-\u9fff¿¡]", text)
    return not has_foreign_sign and language_of(text, "unknown") == "en"


def language_of(text: str, expected: str) -> str:
    """Returns `expected`, the user's own tag, where the text fits it. Short texts lean English."""
    sample = text[:SAMPLE_CHARACTERS].lower()
    letters = "".join(filter(str.isalpha, sample))
    others = re.findall("[^\0-\x7f]", letters)
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in others)
    foreign = [script for script in _SCRIPTS if scripts[script]]
    if sum(scripts[script] for script in foreign) * 4 > len(letters):
        has_kana = foreign[0] in ("HIRAGANA", "KATAKANA")
        candidates = _SCRIPTS[foreign[0] if has_kana else max(foreign, key=scripts.__getitem__)]
    else:
        candidates = _latin_languages(sample, scripts["LATIN"] * 25 > len(letters), expected)
    return expected if base_language(expected) in candidates else candidates[0]


def _latin_languages(sample: str, is_accented: bool, expected: str) -> tuple[str, ...]:
    words = set(re.findall(r"[\w']+", sample))
    scores = {tag: len(words & common) for tag, common in _COMMON_SETS.items()}
    if own_words := _WORDS_IF_EXPECTED.get(base_language(expected)):
        scores[base_language(expected)] = len(words.intersection(own_words.split()))
    best = max(scores.values())
    if best >= MIN_COMMON_WORDS and best > scores["en"]:
        return tuple(tag for tag, score in scores.items() if score == best)
    looks_foreign = is_accented or scores.get(base_language(expected), 0) > scores["en"]
    if looks_foreign and scores["en"] < MIN_COMMON_WORDS:
        return (base_language(expected),)
    return ("en",)
