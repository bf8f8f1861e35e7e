"""The rarer ways to write a sign. No other rule knows them, so they would be left out."""

import unicodedata

from thanos_voice.words.patterns import Replacements, deferred

# Full-width signs, and units in one character. Over all of the text, NFKC would make "10²" 102.
_COMPATIBLE = deferred(r"[＃＄％＆＋－＜＝＞～﹢-﹦﹩﹪￠￡￥￦℃℉\u3380-\u33df]")
_ALIKE = str.maketrans(
    {
        rare: usual
        for usual, forms in {
            "≥": "⩾≧≳≮",
            "≤": "⩽≦≲≯",
            "<": "≪",
            ">": "≫",
            "≈": "≃≅≒",
            "~": "∼〜",
            "#": "№",
            "→": "⟶⟹",
            "←": "⟵",
            "↔": "⟷⟺⇔⇄⇆⇌",
            "*": "∗⋅",
            "/": "⁄∕",
            ":": "∶",
        }.items()
        for rare in forms
    }
)
# Anywhere else these are ornaments, or the marks of a list.
_BESIDE_NUMBERS = Replacements(
    (r"(?<=[\w%] )[➜➔➡⇨]\ufe0f?(?= \W?\d)|(?<=[\d%])[➜➔➡⇨]\ufe0f?(?=\W?\d)", "→"),
    (r"(?<=\d)[✕✖⨯]\ufe0f?", "×"),
    (r"➖\ufe0f?(?=\d)", "-"),
    (r"(?<=\d)·(?=10[⁻⁰¹²³⁴-⁹])", "*"),
    (r"[▲⬆↗📈]\ufe0f?(?= ?[\d.]{1,6}[%x×])", "↑"),
    (r"[▼⬇↘📉]\ufe0f?(?= ?[\d.]{1,6}[%x×])", "↓"),
)


def with_usual_signs(text: str) -> str:
    if text.isascii():
        return text
    text = _COMPATIBLE.sub(lambda sign: unicodedata.normalize("NFKC", sign[0]), text)
    return _BESIDE_NUMBERS.apply(text).translate(_ALIKE)
