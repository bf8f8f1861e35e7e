"""Finding scores in what the sources send. `who` names the sender in errors."""

import math
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Any

import msgspec

from thanos_voice.base.errors import UserError
from thanos_voice.readiness.days import Reading
from thanos_voice.words.patterns import deferred

# One for each tier, at the default thresholds.
ENERGY_LEVELS = {"low": 50, "medium": 70, "high": 85}
# Fields are looked up in lower case and without separators, in this order.
SCORE_FIELDS = ("readinessscore", "score", "readiness")
DAY_FIELDS = ("day", "date", "summarydate")
WRAPPERS = ("readiness", "dailyreadiness", "data", "records", "items", "results", "result", "days")
MAX_WRAPPERS = 4

_NUMBER = deferred(r"""["']?([-+]?\d{1,9}(?:\.\d{1,30}|,\d{1,2})?) ?%?["']?""")
_HEADING = deferred(r"#{1,6} *Readiness:? *(\d{4}-\d\d-\d\d)", re.IGNORECASE)
_SCORE_LINE = deferred(
    r"[-* ]{0,6}(?:Readiness )?Score(?::\*\*|\*\*:|:) *"
    r"(?:\*{0,2}(-?\d{1,9}(?:\.\d{1,9})?)|N/A|null|none|undefined|unknown|$)",
    re.IGNORECASE,
)
_NOT_YET = deferred(r"\s{0,9}no (readiness )?(data|score)", re.IGNORECASE)
_NOT_ALLOWED = deferred(r"token|authenticat|authori[sz]|\b40[13]\b", re.IGNORECASE)


def number_in(text: str) -> float | None:
    """The number that is all of `text`, as a script or a spreadsheet would print it."""
    found = _NUMBER.fullmatch(text.strip())
    return float(found[1].replace(",", ".")) if found else None


def as_score(value: object, who: str) -> int:
    number = number_in(value) if isinstance(value, str) else value
    fix = "A score is a number from 0 to 100."
    if isinstance(number, bool) or not isinstance(number, int | float):
        raise UserError(f"{who} gave a score that is not a number.", fix)
    if not 0 <= number <= 100:
        shown = f"{number:g}" if abs(number) < 1e9 else "a huge number"
        raise UserError(f"{who} gave {shown}, which is outside 0 to 100.", fix)
    return math.floor(number + 0.5)


def from_records(records: Iterable[object], who: str, now: datetime) -> list[Reading]:
    """Each day's latest score. Bad records are an error only if today has no good one."""
    found: list[tuple[datetime, Reading]] = []
    fault = None
    for record in records:
        try:
            if entry := _entry(record, who):
                found.append(entry)
        except UserError as error:
            fault = error
    by_day = {reading.day: reading for _, reading in sorted(found, key=lambda entry: entry[0])}
    if fault and now.date() not in by_day:
        raise fault
    return list(by_day.values())


def _entry(record: object, who: str) -> tuple[datetime, Reading] | None:
    if not isinstance(record, dict):
        raise _unknown_shape(who)
    try:
        if "recordedAt" in record:  # WorkOS's log of energy.
            moment = datetime.fromisoformat(record["recordedAt"]).astimezone()
            day, score = moment.date(), record.get("ouraReadiness")
            if score is None:
                score = ENERGY_LEVELS[str(record["level"]).strip().lower()]
        else:
            fields = _fields(record)
            day = date.fromisoformat(next(filter(None, map(fields.get, DAY_FIELDS)), "")[:10])
            moment, score = _timestamp(record), _score_in(fields)
    except (KeyError, TypeError, ValueError, OverflowError, OSError):
        raise _unknown_shape(who) from None
    return None if score is None else (moment, Reading(day, as_score(score, who)))


def _fields(record: dict[str, Any]) -> dict[str, Any]:
    return {re.sub("[-_ ]", "", name.lower()): value for name, value in record.items()}


def _score_in(fields: dict[str, Any]) -> object:
    """None if there is none yet. Raises KeyError if it may be in a field that we do not know."""
    if values := [fields[name] for name in SCORE_FIELDS if name in fields]:
        value = next((value for value in values if value is not None), None)
        return value["score"] if isinstance(value, dict) else value
    if any(isinstance(value, str) and _NOT_YET.match(value) for value in fields.values()):
        return None
    # Oura leaves out a score that it does not have.
    if "contributors" in fields or all(
        value is None or name in (*DAY_FIELDS, "id", "timestamp") or name.startswith("temperature")
        for name, value in fields.items()
    ):
        return None
    raise KeyError("score")


def _unwrapped(value: Any) -> Any:
    """The record or records inside objects such as {"records": […]}."""
    for _ in range(MAX_WRAPPERS):
        if not isinstance(value, dict) or value.get("error"):
            break
        fields = _fields(value)
        if list(value) == ["result"]:  # How the SDK wraps any value that is not an object.
            value = value["result"]
        elif isinstance(value.get("data"), list):
            value = value["data"]
        elif fields.keys() & {*DAY_FIELDS, "score", "readinessscore"}:
            break
        else:
            inner = (fields.get(name) for name in WRAPPERS)
            value = next((item for item in inner if isinstance(item, list | dict)), value)
    return value


def _timestamp(record: dict[str, object]) -> datetime:
    try:
        return datetime.fromisoformat(str(record.get("timestamp"))).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return datetime.min.replace(tzinfo=UTC)


def from_tool(text: str, is_error: bool, who: str, now: datetime) -> list[Reading]:
    """Read an MCP tool's result: JSON in one of the known shapes, Markdown, or a bare number."""
    try:
        value = msgspec.json.decode(text.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        value = text
    value = _unwrapped(value)
    match value:
        case {"error": error} if error:
            return _no_score(str(error), who)
        case _ if is_error:
            return _no_score(text, who)
        case list():
            return from_records(value, who, now)
        case dict():
            fields = _fields(value)
            if fields.keys() & SCORE_FIELDS and not fields.keys() & DAY_FIELDS:
                value["day"] = str(now.date())
            return from_records([value], who, now)
        case str() if number_in(value) is None:
            return _from_prose(value, who, now)
    return [] if value is None else [Reading(now.date(), as_score(value, who))]


def _from_prose(text: str, who: str, now: datetime) -> list[Reading]:
    records: list[dict[str, object]] = []
    for line in map(str.strip, text.splitlines()):
        if heading := _HEADING.match(line):
            records.append({"day": heading[1], "heading": line})  # Unknown until a score follows.
        elif records and (score := _SCORE_LINE.match(line)):
            records[-1].setdefault("score", score[1])
    if records:
        return from_records(records, who, now)
    if _NOT_YET.match(text) or _NOT_ALLOWED.search(text) or text.lower().startswith("error"):
        return _no_score(text, who)
    raise _unknown_shape(who)


def _no_score(complaint: str, who: str) -> list[Reading]:
    if _NOT_YET.match(complaint):  # Some servers call a phone that has not synced an error.
        return []
    if _NOT_ALLOWED.search(complaint):
        raise UserError(
            f"{who} reports a missing or refused token.", "Give the server its token in mcp.env."
        )
    raise UserError(
        f"{who} reports an error.",
        "Check mcp.arguments and mcp.env. Any MCP client will show you the tool's own message.",
    )


def _unknown_shape(who: str) -> UserError:
    return UserError(
        f"{who} answered in a shape that holds no dated score.",
        'Check the settings, or use source = "command" with a script that prints the score.',
    )
