"""cc-hooks' config.yaml, read as dotted keys and text."""

from pathlib import Path

import yaml

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.settings.load import read_user_file
from thanos_voice.settings.parse import canonical
from thanos_voice.words.redact import redact_name

MAX_CHARACTERS = 64 << 10
MAX_KEYS = 200
_NULLS = ("~", "null")


def default_path() -> Path:
    # cc-hooks does not honour CLAUDE_CONFIG_DIR.
    return Path.home() / ".claude" / ".cc-hooks" / "config.yaml"


def read_config(path: Path) -> dict[str, str | None]:
    """Each key's value as text: "" if it has none, and None if it is a nested structure."""
    text = read_user_file(path)
    if text is None:
        raise UserError(
            f"There is no {path}, so there is nothing to import.",
            "If the file is elsewhere, name it with --file. CC_* variables work without an import.",
        )
    if len(text) > MAX_CHARACTERS:
        raise _not_settings(path, f"it has more than {MAX_CHARACTERS:,} characters")
    root = _parse(text, path)
    if root is None or _text(root) == "":
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise _not_settings(path, 'it has no "key: value" lines')
    values: dict[str, str | None] = {}
    for name, node in _entries(root).items():
        if isinstance(node, yaml.MappingNode):
            values |= {f"{name}.{key}": _text(inner) for key, inner in _entries(node).items()}
        else:
            values[name] = _text(node)
        if len(values) > MAX_KEYS:
            raise _not_settings(path, f"it has more than {MAX_KEYS} keys")
    return values


def _parse(text: str, path: Path) -> yaml.Node | None:
    # Editors and web pages leave tabs and no-break spaces, which YAML does not take for spaces.
    text = text.expandtabs().replace("\u00a0", " ")
    # Nodes, not values: no tag is acted on, no alias is expanded, and "no" stays Norwegian.
    try:
        root: yaml.Node | None = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise UserError(
            f"{path} is not valid YAML{place}: {plain(error.problem or '')[:100]}.",
            "Mend that line (indent with spaces only), then import again.",
        ) from None
    except RecursionError:
        raise _not_settings(path, "it is nested too deeply") from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise _not_settings(path, "it holds a character that YAML does not allow") from None
    return root


def _entries(node: yaml.MappingNode) -> dict[str, yaml.Node]:
    """As in cc-hooks, the last of two equal keys wins."""
    return {_name(key): value for key, value in node.value}


def _name(key: yaml.Node) -> str:
    """It is shown, and a missing space after its colon can make an API key part of it."""
    is_text = isinstance(key, yaml.ScalarNode)
    return canonical(plain(redact_name(key.value[:200])[:60])) if is_text else "?"


def _text(node: yaml.Node) -> str | None:
    if isinstance(node, yaml.ScalarNode):
        text: str = node.value.strip()
        return "" if text.lower() in _NULLS else text
    if isinstance(node, yaml.SequenceNode) and len(node.value) <= MAX_KEYS:
        items = [item.value[:60] for item in node.value if isinstance(item, yaml.ScalarNode)]
        return ",".join(items) if len(items) == len(node.value) else None
    return None


def _not_settings(path: Path, reason: str) -> UserError:
    return UserError(
        f"{path} does not look like cc-hooks' settings: {reason}.",
        "Mend it, or name the right file with --file.",
    )
