"""Keys and shortcuts by their names. Without its signs, "⌘K" is "K" and "Cmd+/" is "Cmd"."""

import re

from thanos_voice.words.patterns import Replacements, deferred
from thanos_voice.words.stand_ins import GAP

_MODIFIER_SIGNS = {"⌘": "Command", "⌃": "Control", "⌥": "Option", "⇧": "Shift"}
_MODIFIERS = _MODIFIER_SIGNS | {"cmd": "Command", "ctrl": "Control", "opt": "Option"}
_ARROWS = {"←": "left", "→": "right", "↑": "up", "↓": "down"}
_KEY_SIGNS = {
    **dict.fromkeys("⏎↵⌤", "Enter"),
    **dict.fromkeys("⌫⌦", "Delete"),
    "⇥": "Tab",
    "⎋": "Escape",
    "␣": "Space",
}
_PUNCTUATION = {
    "/": "slash",
    "\\": "backslash",
    ",": "comma",
    ".": "dot",
    ";": "semicolon",
    ":": "colon",
    "?": "question mark",
    "!": "exclamation mark",
    "'": "single quote",
    '"': "double quote",
    "[": "left bracket",
    "]": "right bracket",
    "=": "equals",
    "+": "plus",
    "-": "dash",
    "_": "underscore",
    "*": "star",
    "#": "hash",
    "@": "at sign",
    "$": "dollar sign",
    "%": "percent sign",
    "&": "ampersand",
    "|": "pipe",
    "~": "tilde",
    "^": "caret",
    "<": "less than",
    ">": "greater than",
    "==": "double equals",
    "===": "triple equals",
    "!=": "not equals",
    "!==": "strict not equals",
    "<=": "less or equal",
    ">=": "greater or equal",
    "+=": "plus equals",
    "-=": "minus equals",
    "&&": "logical and",
    "||": "logical or",
    "??": "double question mark",
}
_NAMES = _PUNCTUATION | _KEY_SIGNS | _ARROWS
_KEYS = _NAMES | {"-": "minus", "↩": "Enter", "esc": "Escape", "del": "Delete"}

_SIGN = f"[{''.join(_MODIFIER_SIGNS)}]"
_SHORT = "(?i:cmd|ctrl|alt|shift)"  # These name no other thing that a hyphen joins to a letter.
_WORD = f"(?:{_SHORT}|Opt(?:ion)?|Command|Control|Meta|Super|Win|Fn)"
_NAMED_KEY = (
    r"(?:[A-Za-z\d]|F\d\d?|(?i:enter|return|tab|space|esc(?:ape)?|del(?:ete)?|backspace"
    r"|up|down|left|right|home|end|click|drag|scroll))(?![\w-]|\.\d)"
    rf"|[{''.join(_KEY_SIGNS | _ARROWS)}↩]"
)
_MODIFIER = deferred(rf"{_SIGN}|{_WORD}")
_HELD = "|".join(
    [
        rf"{_SIGN}(?: \+ |[-+](?=[^\s,.)`]))?",  # In "⌘+ zooms in", the + is the key.
        rf"{_WORD}\+",
        rf"(?:{_SHORT}|Command) \+ ",
        r"(?:(?i:cmd|ctrl)|Alt|Shift)-(?=\w)",
    ]
)
_PRESSED = "|".join(
    [
        _NAMED_KEY,
        r"(?<=\+)[^\w\s`](?!\w)",
        r"(?<=\+ )[/=](?= )",
        r"(?<=\S)[-+/\\[\]=](?!\w)",
        # Right after a sign, these may be the sentence's own, as in "Hold ⌘, then click".
        r"(?<=\S)[,.;?](?=[`)]| (?:now|to|opens)\b)",
    ]
)
_SHORTCUT = rf"(?<![\w-])(?P<held>(?:{_HELD}){{1,4}})(?P<key>{_PRESSED})?"
_ARROW = f"[{''.join(_ARROWS)}]"
_ARROW_KEYS = (
    rf"(?<![\w%])(?:{_ARROW}(?:(?:/| / |, | and | or |){_ARROW}){{1,3}}(?! ?\d)"
    rf"|(?:(?<=\b[Pp]ress )|(?<=\b[Pp]ressing )){_ARROW}"
    rf"|(?:(?<=[Tt]he )|(?<=and )|(?<=, )){_ARROW}(?= (?:keys?|arrows?|to)\b))"
)
_AFTER_PRESS = r"(?:(?<=\b[Pp]ress )|(?<=\b[Pp]ressing )|(?<=\b[Tt]yping ))[/?@#](?= )"


def _shortcut(found: re.Match[str]) -> str:
    names = _MODIFIER.findall(found["held"])
    held = "-".join(_MODIFIERS.get(name.lower(), name.title()) for name in names)
    if key := found["key"]:
        return f"{held}-{_KEYS.get(key.lower(), key.upper() if len(key) == 1 else key)}"
    is_before_word = found.string[found.end() : found.end() + 1].isalnum()
    if found[0][0] in _MODIFIER_SIGNS:
        return f"{held}-" if is_before_word else held
    # Markdown has taken the key of "Ctrl+`".
    return GAP if found[0].endswith("+") and not is_before_word else found[0]


def _arrow_keys(found: re.Match[str]) -> str:
    *others, last = (_ARROWS[arrow] for arrow in re.findall(_ARROW, found[0]))
    joint = " or " if " or " in found[0] else " and "
    return f"{', '.join(others)}{joint}{last}" if others else last


_RULES = Replacements(
    (r"(?:\bCmd|⌘) ?/ ?(?=Ctrl\b)", "Command or "),
    (r"\bCtrl ?/ ?(?=Cmd\b|⌘)", "Control or "),
    (rf"({_SIGN}|{_WORD})\+[=+]?/-(?!\w)", r"\1++ or minus"),
    (r"(?<![^\s`(])\^([CDZ])\b", r"Control-\1"),
    (rf"(?<=[+⌘⇧].)/(?={_SIGN}|{_WORD}\+)", " or "),
    (_SHORTCUT, _shortcut),
    (_ARROW_KEYS, _arrow_keys),
    (r"(?<![\w.])Esc\b(?![.(]\w)", "Escape"),
    (f"[{''.join(_KEY_SIGNS)}]|{_AFTER_PRESS}", lambda found: _NAMES[found[0]]),
)
_ANY_KEY = deferred(r"[+^←-⏎␣]|(?i:cmd|ctrl)-|Alt-|Shift-|Esc|(?:ress|ing) [/?@#]")


def with_keys_named(prose: str) -> str:
    return _RULES.apply(prose) if _ANY_KEY.search(prose) else prose


def name_of_sign(code: str) -> str | None:
    """For code that is one sign, as in "It splits on `,`"."""
    return _NAMES.get(code)
