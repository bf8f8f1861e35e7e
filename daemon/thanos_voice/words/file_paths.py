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
# In code, more than two parts are nearly always a path.
_CHOICE_IN_CODE = deferred(r"[^/]+/[^/]+|try/(?:[a-z]+/)+[a-z]+")
# Any folder may have one of these.
_USUAL_NAME = deferred(r"(?:index|page|route|layout|mod|SKILL)\.[a-z]{2,4}|\.env|config|next")
_PLAIN_FOLDER = deferred(r"[.@]?([A-Za-z\d][\w-]{1,40})")
_OUTSIDE_PROJECT = deferred(r"(?i)[/\\~]|[A-Z]:|(?:.*[/\\])?(?:home|users)[/\\]")


def path_in_prose(path: str) -> str:
    return path if _is_choice(path) else _short(path, needs_folder=False)


def path_in_code(path: str, *, needs_folder: bool) -> str:
    is_choice = _CHOICE_IN_CODE.fullmatch(path) and not _OUTSIDE_PROJECT.match(path)
    return path if is_choice and _is_choice(path) else _short(path, needs_folder=needs_folder)


def _is_choice(path: str) -> bool:
    """As "read/write" offers alternatives, and "12/25/2026" is a date. They name no file."""
    parts = path.split("/")
    return all(map(_CHOICE.fullmatch, parts)) and _FOLDERS.isdisjoint(parts[:-1])


def _short(path: str, *, needs_folder: bool) -> str:
    """Its last part, or its last two where one would be mistaken for something else."""
    if path == "/dev/null":
        return "dev null"
    *_, folder, name = ["", *_parts(path)]
    is_usual = _USUAL_NAME.fullmatch(name) and folder not in _FOLDERS
    is_needed = needs_folder or is_usual or folder.startswith("@")
    # Outside the project, a folder that is not hidden may be named for a person.
    may_be_said = folder.startswith(".") or not _OUTSIDE_PROJECT.match(path)
    plain = _PLAIN_FOLDER.fullmatch(folder) if is_needed and may_be_said else None
    return f"{plain[1]} {last_part(path)}" if plain else last_part(path)


def last_part(path: str) -> str:
    return _DATE_BEFORE_NAME.sub("", _parts(path)[-1])


def _parts(path: str) -> list[str]:
    return path.replace("\\", "/").rstrip("/*").split("/")
