"""Words for the signs before a number, by language. Voices pass over most of these signs."""

import re

from thanos_voice.words.language import base_language
from thanos_voice.words.patterns import deferred
from thanos_voice.words.signs import BEFORE_NUMBER

_SIGNS = ("<", ">", "≤", "≥", "≈", "−", "→", "×", "× between numbers")
_NAMES = {
    "cs": "méně než|více než|nejvýše|nejméně|přibližně|minus|na|krát|krát",
    "da": "under|over|højst|mindst|cirka|minus|til|gange|gange",
    "de": "unter|über|höchstens|mindestens|etwa|minus|auf|mal|mal",
    "en": "under|over|at most|at least|about|minus|to|times|by",
    "es": "menos de|más de|como máximo|al menos|cerca de|menos|a|veces|por",
    "fi": "alle|yli|enintään|vähintään|noin|miinus|sitten|kertaa|kertaa",
    "fr": "moins de|plus de|au plus|au moins|environ|moins|à|fois|par",
    "hu": "kevesebb mint|több mint|legfeljebb|legalább|körülbelül|mínusz|majd|szor|szor",
    "id": "kurang dari|lebih dari|paling banyak|paling sedikit|sekitar|minus|menjadi|kali|kali",
    "it": "meno di|più di|al massimo|almeno|circa|meno|a|volte|per",
    "ja": "小なり|大なり|最大|最低|約|マイナス|から|倍|かける",
    "ko": "작다|크다|최대|최소|약|마이너스|에서|배|곱하기",
    "nb": "under|over|høyst|minst|omtrent|minus|til|ganger|ganger",
    "nl": "minder dan|meer dan|hoogstens|minstens|ongeveer|min|naar|keer|bij",
    "pl": "poniżej|powyżej|najwyżej|co najmniej|około|minus|do|razy|na",
    "pt": "menos de|mais de|no máximo|pelo menos|cerca de|menos|para|vezes|por",
    "ro": "sub|peste|cel mult|cel puțin|aproximativ|minus|la|ori|pe",
    "ru": "меньше|больше|не больше|не меньше|примерно|минус|до|раз|на",
    "sv": "under|över|högst|minst|ungefär|minus|till|gånger|gånger",
    "tr": "küçüktür|büyüktür|en fazla|en az|yaklaşık|eksi|sonra|kat|çarpı",
    "uk": "менше|більше|не більше|не менше|приблизно|мінус|до|разів|на",
    "vi": "dưới|trên|tối đa|ít nhất|khoảng|âm|thành|lần|nhân",
    "zh": "小于|大于|至多|至少|约|负|到|倍|乘",
}
_NAMES["no"] = _NAMES["nb"]
_SIGN = deferred(rf"[<>≤≥≈−→]{BEFORE_NUMBER}|(?<=\d) ?×(?P<between>(?= ?\d))?")


def with_signs_named(text: str, language: str) -> str:
    """In English for any other language, since a line without them would be untrue."""
    row = _NAMES.get(base_language(language), _NAMES["en"])
    names = dict(zip(_SIGNS, row.split("|"), strict=True))

    def name(found: re.Match[str]) -> str:
        sign = found[0].strip() if found["between"] is None else _SIGNS[-1]
        return f" {names[sign]} "

    return _SIGN.sub(name, text)
