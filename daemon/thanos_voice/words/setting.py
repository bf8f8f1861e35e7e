"""What a heading or a caption says of the sentences under it."""

import re
from typing import Literal

from thanos_voice.words.patterns import cue

# A plan has not happened, and the past may have been mended since. A lesson is beside the point.
Setting = Literal["", "plan", "past", "lesson", "changes", "conclusion"]

_SETTINGS: list[tuple[Setting, re.Pattern[str]]] = [
    (
        "plan",  # What was given up, or is someone else's work, is no more a deed than a plan is.
        cue(
            r"(?:\A(?:false positives?|non-goals?|ruled out|reverted|rejected|strengths"
            r"|must fix(?: before \w+)?)|\b(?:not (?:taken|chosen|kept)|all reverted)\)?"
            r"|\bwhat(?:'s| has)? changed (?:on (?:main|master)|upstream)\b[^:]{0,40}):?\Z"
        ),
    ),
    (
        "changes",  # First, since "Here's what I changed in the plan:" opens no plan.
        cue(
            r"\bwhat(?: I|'s| was| has been)?(?:'ve)? "
            r"(?:changed|did|done|fixed|added|built|implemented)\b"
            r"(?!.*\b(?:and|vs|left|next|not)\b)|\Anew (?:\w+ )?options?\Z"
        ),
    ),
    (
        "plan",
        cue(
            r"\b(?:next steps?|to.?do|remaining|options?|propos\w+|plan(?:ned)?|suggest\w*|would"
            r"|could|you (?:need|can|should|will)|follow.ups?|(?:I|we|this)(?:'ll| will| should)"
            r"|if|future|pros"
            r"|cons|alternativ\w+|examples?|how to|to (?:test|verify|use|fix)|not (?:\w+ )?\w+ed"
            r"|missing|either|possib\w+"
            r"|(?:I|we) (?:did ?n[o']t|have ?n[o']t|left out|left undone)(?: \w+)?(?=:?\Z)"
            r"|not done|out of scope|deferred|skipped|expected|needs? to|should I|steps)\b"
        ),
    ),
    (
        "conclusion",
        cue(
            r"\A\W*(?:the |my )?(?:verdict|bottom line|tl;dr|conclusion|(?:short )?answer"
            r"|root cause)"
        ),
    ),
    (
        "changes",
        cue(r"\b(?:change[sd]|fix(?:e[sd])?|did|done|implemented|added|shipped|updated|summary)\b"),
    ),
    ("past", cue(r"\b(?:before|previous\w*|old|problems?|current issues|was wrong|original\w*)\b")),
]
_PLAN_TITLE = cue(r"(?:final |proposed |revised |implementation )?plan(?::| —|\Z)")


def opens_plan(heading: str) -> bool:
    """Whether the sections after it are all parts of a plan."""
    return bool(_PLAN_TITLE.match(heading))


def setting_of(text: str) -> Setting:
    return next((name for name, pattern in _SETTINGS if pattern.search(text[-120:])), "")
