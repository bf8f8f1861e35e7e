"""A commit's subject, which is often all that a reply says of the work, and stands in code."""

import re

from thanos_voice.words.patterns import deferred
from thanos_voice.words.prose import FENCE
from thanos_voice.words.redact import REDACTED

_HASH = rf"(?:[0-9a-f]{{7,40}}|{re.escape(REDACTED)})"
_TYPE = r"(?:feat|fix|docs|chore|refactor|test|perf|ci|build|style)(?:\([^()`\n]{1,40}\))?!?: "
_IN_CODE = deferred(
    rf"(?P<as> (?:as|in) (?:`?{_HASH}`?:? )?)?`(?:{_HASH} )?"
    r"(?:" + _TYPE + r"|(?:(?<=[0-9a-f]{7}` `)|(?<=[0-9a-f]{7} `))(?=[A-Z][a-z]+ \w+ \w))"
    r"([^`]{5,120})`"
)
_IN_BLOCK = deferred(
    r"\A(?:Done\. )?Committed(?: successfully| as `\w+`)?[.:!]([^`:]{0,200})\n```(?:text)?\n"
    rf"(?={_HASH}|[a-z]+[(:])(?:{_HASH} )?(?:[a-z]+(?:\([^()\n]{{1,40}}\))?: )?"
    r"([^`\n]{5,120})\n(?: *\d+ files? changed.*\n)?```"
)
_WITH_MESSAGE = deferred(
    r"(?m)^(?:Done[.!] )?(?:The changes are now (?:staged and )?committed|Committed|Created commit)"
    rf"[^.:\n]{{0,30}} with (?:the )?message:\s{{1,3}}(?:```\w{{0,9}}\n|> ?)(?:{_TYPE})?"
    r"([^`\n]{5,120})(?:[^`]{0,2000}\n```|\n(?:>.*\n){0,40})"
)
# Only such words may stand between "Committed" and its subject, or it may be another commit's.
_BETWEEN = (
    rf"(?:[^\w\n]|\n(?!\n\n)|{_HASH}\b|(?i:and|as|with|the|message|commit|hash|pushed|successfully"
    r"|locally|text)\b|(?:on|to) (?:branch )?`?[\w./-]{1,60}+)"
)
_AFTER_COMMITTED = deferred(
    rf"(?m)(?:^|(?<=[.!] ))[^\w\n]{{0,8}}(?:Done\W{{1,3}})?(?:I(?:'ve| have)? )?"
    r"(?i:committed|(?:created|pushed) (?:the |a )?commit|commit (?:is |was )?(?:created|done)"
    r"|commit successful|changes committed"
    rf"|commit(?=\W{{1,8}}{_HASH}\b)|pushed)\b"
    rf"(?P<between>(?:{_BETWEEN}){{1,60}}?)(?<!\w){_TYPE}(?P<subject>[^`\"*\n]{{5,120}})[`\"*]*"
)
# True whether the commit was made or is only proposed.
_MESSAGE = deferred(
    r"(?m)^[-#* ]{0,9}(?:(?:[Pp]roposed )?[Cc]ommit(?: message)?|Message)"
    r"(?:\W{0,3}\([^()\n]{1,40}\))?[*:— \n]{1,12}"
    rf"(?:(?P<fence>```\w{{0,9}}\n *)|[`\">] ?){_TYPE}"
    r"(?P<subject>[^`\"\n]{5,120})(?(fence)(?s:.{0,2000}?)\n *```|[`\"]?)"
)
_LOG = deferred(
    r"\A((?:Done\. )?(?:(?:Created|Made|Pushed) )?\w{1,5} commits(?: on \S{1,60})?:\n)"
    rf"\n?```(?:text)?\n((?:{_HASH} {_TYPE}[^`\n]{{5,120}}\n){{2,9}})```"
)
_LOGGED = deferred(rf"(?m)^{_HASH} ")
_TYPE_IN_TITLE = deferred(rf"(?:\A|(?<=[—:`] )|(?<=\d )){_TYPE}")


def with_subject_first(reply: str) -> str:
    """The reply with "Committed: round the tax once" in place of a hash and a quoted subject."""
    reply = _IN_BLOCK.sub(r"Committed: \2.\1", reply, 1)
    reply = _WITH_MESSAGE.sub(r"Committed: \1\n", reply, 1)
    found = _AFTER_COMMITTED.search(reply)
    if found and FENCE not in found["between"] and not reply.count(FENCE, 0, found.start()) % 2:
        claim = reply[found.start() : found.end("between")]
        verb = "Pushed" if re.search(r"(?i)(?<![\w/`-])pushed\b", claim) else "Committed"
        reply = f"{reply[: found.start()]}\n\n{verb}: {found['subject']}\n\n{reply[found.end() :]}"
    reply = _MESSAGE.sub(r"\n\nCommit message: \g<subject>\n\n", reply, 1)
    return _LOG.sub(lambda log: log[1] + _LOGGED.sub("- ", log[2]), reply, 1)


def without_types(prose: str) -> str:
    """Subjects and titles as prose, without their "fix(cart):"."""
    prose = _IN_CODE.sub(_subject, prose) if "`" in prose else prose
    return _TYPE_IN_TITLE.sub("", prose) if ":" in prose else prose


def _subject(commit: re.Match[str]) -> str:
    return f": {commit[2]}" if commit["as"] else commit[2]
