"""As much of a path as a listener needs."""

from thanos_voice.words.patterns import deferred

# Not \w, which would take a whole Chinese sentence for the name of a folder.
_PART = r"A-Za-z0-9\u00c0-\u052f_.~@*\-"
PATH = deferred(rf"(?<![{_PART}/\\])(?:[A-Z]:(?=\\))?[{_PART}]*+[/\\][{_PART}/\\]*")
_FOLDERS = frozenset(
    """app apps bin chore cmd components crates docs feat feature fix internal lib packages pkg src
    test tests""".split()
)
_CHOICE = deferred(r"\w+(?:-\w+)?|v?\d[\d.]*")
_DATE_BEFORE_NAME = deferred(r"\A(?:\d{4}-\d\d-\d\d|\d{8,14})[-_](?=[A-Za-z])")
# Any folder may have one of these.
_USUAL_NAME = deferred(
    r"(?:index|page|route|layout|mod|SKILL)\.[a-z]{2,4}|\.env|config|next|plugins?|\d+"
)
_PLAIN_FOLDER = deferred(r"[.@]?([A-Za-z\d][\w-]{1,40})")
_HOMES = frozenset({"home", "Users"})


def short_path(path: str, *, needs_folder: bool = False) -> str:
    """Its last part, or its last two where one would be mistaken for something else."""
    parts = path.split("/")
    # "read/write" offers alternatives, and "12/25/2026" is a date. They name no file.
    if all(map(_CHOICE.fullmatch, parts)) and _FOLDERS.isdisjoint(parts[:-1]):
        return path
    *_, above, folder, name = ["", "", *_parts(path)]
    is_usual = _USUAL_NAME.fullmatch(name) and folder not in _FOLDERS
    is_needed = needs_folder or is_usual or folder.startswith("@")
    plain = _PLAIN_FOLDER.fullmatch(folder) if is_needed and above not in _HOMES else None
    return f"{plain[1]} {last_part(path)}" if plain else last_part(path)


def last_part(path: str) -> str:
    return _DATE_BEFORE_NAME.sub("", _parts(path)[-1])


def _parts(path: str) -> list[str]:
    return path.replace("\\", "/").rstrip("/*").split("/")
