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
    **dict.fromkeys(("!=", "!=="), "not equals"),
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
_SHORTCUT = (
    rf"(?<![\w-])(?P<held>(?:{_SIGN}(?: \+ |[-+](?=[^\s,.)`]))?|{_WORD}\+|(?:{_SHORT}|Command) \+ "
    rf"|(?:(?i:cmd|ctrl)|Alt|Shift)-(?=\w)){{1,4}})"
    # Right after a sign, a mark may as well be the sentence's own, as in "Hold ⌘, then click".
    rf"(?P<key>{_NAMED_KEY}|(?<=\+)[^\w\s`](?!\w)|(?<=\S)[-+/\\[\]=](?!\w)|(?<=\+ )[/=](?= )"
    r"|(?<=\S)[,.;?](?=[`)]| (?:now|to|opens)\b))?"
)
_ARROW = f"[{''.join(_ARROWS)}]"
_ARROW_KEYS = (
    rf"(?<![\w%])(?:{_ARROW}(?:(?:/| / |, | and | or |){_ARROW}){{1,3}}(?! ?\d)"
    rf"|(?:(?<=\b[Pp]ress )|(?<=\b[Pp]ressing )){_ARROW}"
    rf"|(?:(?<=[Tt]he )|(?<=and )|(?<=, )){_ARROW}(?= (?:keys?|arrows?|to)\b))"
)
_AFTER_PRESS = r"(?:(?<=\b[Pp]ress )|(?<=\b[Pp]ressing )|(?<=\b[Tt]yping ))[/?@#](?= )"


def _shortcut(found: re.Match[str]) -> str:
    key = found["key"] or ""
    goes_on = not key and found.string[found.end() : found.end() + 1].isalnum()
    if not key and not re.match(_SIGN, found[0]):
        # Markdown has taken the key of "Ctrl+`".
        return GAP if found[0].endswith("+") and not goes_on else found[0]
    held = [_MODIFIERS.get(name.lower(), name.title()) for name in _MODIFIER.findall(found["held"])]
    name = _KEYS.get(key.lower(), key.upper() if len(key) == 1 else key)
    return "-".join(filter(None, [*held, name])) + "-" * goes_on


def _arrow_keys(found: re.Match[str]) -> str:
    *others, last = (_ARROWS[arrow] for arrow in re.findall(_ARROW, found[0]))
    joint = " or " if " or " in found[0] else " and "
    return f"{', '.join(others)}{joint}{last}" if others else last


_RULES = Replacements(
    (r"(?:\bCmd|⌘) ?/ ?(?=Ctrl\b)", "Command or "),
    (r"\bCtrl ?/ ?(?=Cmd\b|⌘)", "Control or "),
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
