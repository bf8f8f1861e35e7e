"""News that a reply shows and does not say: in a table, a quotation or an address."""

import re

from thanos_voice.words import commits
from thanos_voice.words.patterns import cue, deferred

_QUOTED_BELOW = deferred(
    r" (now says|now reads):\n\n?(?:> |```(?:text)?\n)?[`*\"“]{0,3}"
    r"([A-Z][\w ,.!'’-]{9,120})[`*\"”]{0,3}(?:\n```)?(?=\n\n|\s{0,2}\Z)"
)
_TRACKED = deferred(
    r"https://github\.com/[\w.-]{1,80}/[\w.-]{1,100}/(pull|issues)/(\d{1,6})(?![\w/#])"
)
_NAMES_TRACKED = cue(r"\b(?:PR|issue|request)\b")
_TABLE = deferred(r"(?m)^(\|.{1,200})\n\|[-:| ]{3,200}\n((?:\|.*(?:\n|\Z)){1,40})")
_ROW_TITLE = cue(r"(?:file|commit|task|step|issue|item|area|component|fix|finding|#)s?")
_DEED_TITLE = cue(
    r"changes?(?: made)?|what(?: was| I)? (?:changed|did|done)|fix(?: applied)?|description"
    r"|purpose|summary|action(?: taken)?|message"
)
_REPORTS = cue(r"(?<!be )\b(?:fixed|implemented|applied|made|addressed)\b")


def as_prose(markdown: str) -> str:
    """Of a redacted text, since what this drops may be the only warning of a secret."""
    markdown = _QUOTED_BELOW.sub(r" \1: \2", commits.with_subject_first(markdown), 1)
    return _TABLE.sub(_changes_as_list, markdown, 1)


def with_numbers_for_addresses(prose: str) -> str:
    """As "Opened issue 78", where the sentence does not name it already."""
    return _TRACKED.sub(_number, prose)


def _number(address: re.Match[str]) -> str:
    if _NAMES_TRACKED.search(address.string[: address.start()][-60:]):
        return address[0]
    return f"{'PR' if address[1] == 'pull' else 'issue'} {address[2]}"


def _changes_as_list(table: re.Match[str]) -> str:
    """Other tables compare things, and there a cell means nothing without its column."""
    titles, *rows = map(_cells, [table[1], *table[2].splitlines()])
    column = next((at for at, title in enumerate(titles) if at and _DEED_TITLE.fullmatch(title)), 0)
    is_even = all(len(row) == len(titles) for row in rows)
    if not (column and is_even and _ROW_TITLE.fullmatch(titles[0])):
        return table[0]
    # Under "Fix" or "Action", a review lists what it recommends.
    is_open = titles[column].lower() in ("fix", "action")
    if is_open and not _REPORTS.search(table.string[: table.start()][-120:]):
        return table[0]
    items = (row[column] if row[0].isdigit() else f"{row[0]} — {row[column]}" for row in rows)
    return "\n" + "".join(f"- {item}\n" for item in items) + "\n"


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip().strip("|").split("|")]
