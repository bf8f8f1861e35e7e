"""Edits to JSON text that leave every other byte as it was, comments included.

`remove` undoes `append` exactly, except for the white space inside a container left empty.
"""

import json
import re
from typing import Any, NamedTuple

# The way from the root to a value: names of members and positions in arrays.
Route = tuple[str | int, ...]

BOM = "\ufeff"
SPACE = " \t\r\n"
STRING = r'"(?:[^"\\\n]|\\.)*+"'
# The closing quote is optional so that an unfinished string is scanned once.
STRING_OR_COMMENT = rf"{STRING}?|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)"
DEFAULT_INDENT = "  "

_STRING_OR_COMMENT = re.compile(STRING_OR_COMMENT)
_STRING_OR_CONSTANT = re.compile(rf"{STRING}|(NaN|-?Infinity)")
_BETWEEN_TOKENS = re.compile(r"[ \t\r\n,:]*")
# Numbers are only ever compared, and `int` refuses a very long one.
_decoder = json.JSONDecoder(parse_int=float)


class _Item(NamedTuple):
    key: str | int
    start: int  # Of the name, in an object.
    value_start: int
    end: int


class JsonText:
    """A parsed document. Raises JSONDecodeError, whose line and column refer to `text`."""

    def __init__(self, text: str, *, comments: bool = False) -> None:
        self.text = text
        self._comments = comments
        # The same length as the text, with all that is not JSON turned into spaces.
        self._code = " " + text[1:] if text.startswith(BOM) else text
        if comments:
            self._code = _STRING_OR_COMMENT.sub(_blank_comment, self._code)
        self.value = _decoder.decode(self._code)
        for found in _STRING_OR_CONSTANT.finditer(self._code):
            if found[1]:
                raise json.JSONDecodeError("Expecting value", text, found.start())

    def get(self, route: Route) -> Any:
        value = self.value
        for key in route:
            value = value[key]
        return value

    def error_at(self, route: Route, message: str) -> json.JSONDecodeError:
        return json.JSONDecodeError(message, self.text, self._span(route)[0])

    def inside(self, route: Route) -> str:
        """The text between a container's brackets."""
        start, end = self._span(route)
        return self.text[start + 1 : end - 1]

    def with_inside(self, route: Route, inside: str) -> "JsonText":
        start, end = self._span(route)
        return self._splice(start + 1, end - 1, inside)

    def replace(self, route: Route, value: object) -> "JsonText":
        return self._splice(*self._span(route), json.dumps(value, ensure_ascii=False))

    def append(self, route: Route, value: object, name: str | None = None) -> "JsonText":
        """Add an element to an array, or the member `name` to an object, laid out like the rest."""
        start, end = self._span(route)
        items = self._items(start)
        # After any comment that trails the last item, so that the two stay together.
        place = len(self.text[: end - 1].rstrip(SPACE))
        tail = self.text[place : end - 1]
        label = "" if name is None else f"{json.dumps(name)}: "
        if "\n" not in self.text[start:end] and (items or self._is_one_line()):
            item = (" " if items else "") + label + json.dumps(value, ensure_ascii=False)
        else:
            newline = "\r\n" if "\r\n" in self.text else "\n"
            step = self._indent_step()
            indent = self._indent_at(start) + step
            if items and "\n" in self.text[start : items[-1].start]:
                indent = self._indent_at(items[-1].start)
            item = "\n" + label + json.dumps(value, ensure_ascii=False, indent=step)
            item = item.replace("\n", newline + indent)
            if not items and "\n" not in tail:
                tail = newline + self._indent_at(start)
        if not items:
            return self._splice(place, end - 1, item + tail)
        last = items[-1].end
        return self._splice(last, place, f",{self.text[last:place]}{item}")

    def remove(self, route: Route) -> "JsonText":
        items = self._items(self._span(route[:-1])[0])
        index = _last_index(items, route[-1])
        item = items[index]
        start = len(self.text[: item.start].rstrip(SPACE))
        ends_its_line = self.text[item.end :].lstrip(" \t,")[:1] in ("\r", "\n")
        if not ends_its_line and self._is_in_line_comment(start):
            start = item.start  # What follows must not move up into the comment.
        if index + 1 < len(items):
            comma = self._code.index(",", item.end)
            following = items[index + 1].start
            if self.text[item.end : following].strip(SPACE) == ",":
                return self._splice(item.start, following, "")
            return self._splice(start, comma + 1, self.text[item.end : comma])
        if index == 0:
            return self._splice(start, item.end, "")
        comma = self._code.index(",", items[index - 1].end)
        return self._splice(comma, item.end, self.text[comma + 1 : start])

    def _splice(self, start: int, end: int, text: str) -> "JsonText":
        return JsonText(self.text[:start] + text + self.text[end:], comments=self._comments)

    def _span(self, route: Route) -> tuple[int, int]:
        start, end = self._next_token(0), len(self._code.rstrip(SPACE))
        for key in route:
            items = self._items(start)
            item = items[_last_index(items, key)]
            start, end = item.value_start, item.end
        return start, end

    def _items(self, opening: int) -> list[_Item]:
        items: list[_Item] = []
        start = self._next_token(opening + 1)
        while self._code[start] not in "]}":
            key: str | int = len(items)
            value_start = start
            if self._code[opening] == "{":
                key, after_name = _decoder.raw_decode(self._code, start)
                value_start = self._next_token(after_name)
            _, end = _decoder.raw_decode(self._code, value_start)
            items.append(_Item(key, start, value_start, end))
            start = self._next_token(end)
        return items

    def _next_token(self, position: int) -> int:
        gap = _BETWEEN_TOKENS.match(self._code, position)
        return gap.end() if gap else position

    def _is_in_line_comment(self, position: int) -> bool:
        return any(
            found[0].startswith("//") and found.start() < position <= found.end()
            for found in _STRING_OR_COMMENT.finditer(self.text)
        )

    def _is_one_line(self) -> bool:
        return bool(self.value) and "\n" not in self.inside(())

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _indent_step(self) -> str:
        members = self._items(self._next_token(0))
        return (members and self._indent_at(members[-1].start)) or DEFAULT_INDENT


def _last_index(items: list[_Item], key: str | int) -> int:
    """Of two members with one name, the hosts use the last."""
    return max(index for index, item in enumerate(items) if item.key == key)


def _blank_comment(found: re.Match[str]) -> str:
    text = found[0]
    if text.startswith('"') or (text.startswith("/*") and not text[2:].endswith("*/")):
        return text
    return re.sub(r"[^\r\n]", " ", text)
