"""Mathematics and operators in prose. Without its sign, "x ∉ S" would be the same as "x ∈ S"."""

import re
import unicodedata

from thanos_voice.words.patterns import Replacements, deferred

# Any other goes by its name in Unicode.
_NAMES = {
    "¬": "not",
    "∧": "and",
    "∨": "or",
    "∈": "in",
    "∉": "not in",
    "∆": "delta",
    "∑": "sum",
    "∏": "product",
    "∓": "minus or plus",
    "√": "the square root of",
    "∛": "the cube root of",
    "↛": "not to",
    "||": "or",
    "+=": "plus equals",
    "-=": "minus equals",
    "*=": "times equals",
    "<<": "shifted left by",
    ">>": "shifted right by",
}
# `signs.py` words these by what stands around them, and the dots and bars are ornaments.
_NOT_NAMED = "−∞≈≠≤≥∙∘∣∥⋮⋯⋱⋆"
_OPERATORS = "¬↛\u2200-\u22ff\u2a00-\u2aff"
_OPERATOR = rf"(?![{_NOT_NAMED}])[{_OPERATORS}]"
_POWERS = {"2": " squared", "²": " squared", "3": " cubed", "³": " cubed"}
_TERMS = Replacements(
    (r"\^([23])\b|([²³])", lambda power: _POWERS[power[1] or power[2]]),
    ("[()]", " "),
    ("[*×·]", " times "),
    (r"\+", " plus "),
    ("!", " factorial "),
    (r"\^", " to the "),
    ("ⁿ", " to the n"),
)


def _name(found: re.Match[str]) -> str:
    return f" {_NAMES.get(found[0]) or unicodedata.name(found[0]).lower().replace('-', ' ')} "


def _complexity(found: re.Match[str]) -> str:
    return f"O of {' '.join(_TERMS.apply(found[1]).split())}"


_RULES = Replacements(
    (r"(?<!/)\bO\(((?:[\w ^*×·+!]|\(\w\)){1,30})\)", _complexity),
    # In "√ Tests pass" and "the ≡ menu", it is an ornament.
    (rf"(?<=.)(?<!\b[Aa]dded a )(?<!\b[Tt]he ){_OPERATOR}(?=.)|{_OPERATOR}(?=\S)", _name),
    (r"(?<=\w )(?:\|\||[-+*]=)(?= \w)|(?<=\d )(?:<<|>>)(?= \d)|(?<=\d)(?:<<|>>)(?=\d)", _name),
    (r"(?<=\w)\+\+(?<!\b[CcGg]\+\+)(?![\w+])", " plus plus"),
    (r"(?<=\b[ijkn])--(?![\w-])", " minus minus"),
    (r"(?<=\S)  (?=\S)", " "),
)
_ANY_OPERATOR = deferred(rf"[{_OPERATORS}]|O\(|\|\||= |<<|>>|\+\+|--")


def with_operators_named(prose: str) -> str:
    return _RULES.apply(prose) if _ANY_OPERATOR.search(prose) else prose
