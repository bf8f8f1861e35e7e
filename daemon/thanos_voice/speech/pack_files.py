"""Finding and loading packs. A name means the user's own, else a shipped one, else a sound pack."""

import os
import shlex
from pathlib import Path

import msgspec
from msgspec.structs import replace

from thanos_voice.base import paths, system
from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.base.storage import cannot
from thanos_voice.settings.load import read_user_file
from thanos_voice.settings.parse import parse_toml
from thanos_voice.settings.schema import Settings
from thanos_voice.speech import openpeon
from thanos_voice.speech.sounds import SoundFile
from thanos_voice.words.packs import Pack, Sound, Template, pack_from

PEON_PING_PACKS = "hooks/peon-ping/packs"
SHIPPED = Path(__file__).parents[1] / "packs"


class LoadedPack(msgspec.Struct, frozen=True):
    pack: Pack  # For a sound pack, it has the words that no sound can stand for.
    folder: Path = SHIPPED
    sounds: dict[str, tuple[Sound, ...]] = {}  # A sound pack's, by category.
    left_out: list[str] = []

    def file_of(self, template: Template) -> SoundFile:
        if isinstance(template, Sound):
            return SoundFile(template.sound, template.root)
        return SoundFile(str(self.folder / os.path.expanduser(template.sound)))

    def sound_files(self) -> list[SoundFile]:
        sounds = (sound for category in self.sounds.values() for sound in category)
        templates = (*sounds, *self.pack.every_template())
        return list(dict.fromkeys(self.file_of(t) for t in templates if t.sound))


def user_packs() -> Path:
    return paths.config_dir() / "packs"


def sound_pack_folders() -> list[Path]:
    """Ours, the format's and peon-ping's. Never a project's, or a clone could choose what plays."""
    return [
        user_packs(),
        Path.home() / ".openpeon/packs",
        Path.home() / ".claude" / PEON_PING_PACKS,
    ]


def pack_paths() -> dict[str, Path]:
    """A TOML file or a sound pack's folder, by what `voice.pack` would call it."""
    found = [*sorted(SHIPPED.glob("*.toml")), *sorted(user_packs().glob("*.[tT][oO][mM][lL]"))]
    known = {path.stem.lower(): path for path in found}
    for place in sound_pack_folders():
        for folder in sorted(place.glob("*")) if os.access(place, os.R_OK) else ():
            if os.path.lexists(folder / openpeon.MANIFEST):
                first = known.setdefault(folder.name.lower(), folder)
                if first in found:  # A TOML pack has its name, so it goes by its path.
                    known[str(folder)] = folder
    return {name: path for name, path in known.items() if name == plain(name) and name[0] != "."}


def nearest_pack(name: str) -> str:
    """The pack that a misspelt name may mean, or else the neutral one."""
    import difflib

    others = [known for known in pack_paths() if known != name.lower()]
    return next(iter(difflib.get_close_matches(name.lower(), others, n=1)), "plain")


def packs_by_setting(settings: Settings) -> dict[str, str]:
    """The name of each pack in use, by the dotted key that gives it."""
    own = {f"projects.packs.{entry}": name for entry, name in settings.projects.packs.items()}
    return {"voice.pack": settings.voice.pack, **own}


def load_pack(name: str, setting: str = "voice.pack") -> LoadedPack:
    """`name` is a sound pack's folder if it holds a slash. Raises UserError."""
    if "/" in name and name.lower().endswith(".toml"):
        choose = shlex.join((plain(setting), plain(Path(name).stem)))
        raise UserError(
            "A TOML pack is chosen by its name, not by its path.",
            f"Keep it in {user_packs()}, and run `thanos-voice config set {choose}`.",
        )
    if "/" in name:
        return _load_sound_pack(paths.config_dir() / os.path.expanduser(name.replace("\0", "")))
    known = pack_paths()
    path = known.get(name.strip().lower().removesuffix(".toml"))
    if path is None:
        meant = _in_claudes_profile(name) or nearest_pack(name)
        raise UserError(
            f"There is no pack named {plain(name)[:60]}.",
            f"Run `thanos-voice config set {shlex.join((plain(setting), meant))}`. "
            f"There are {', '.join(known)}, and your own go in {user_packs()}.",
        )
    return _load_toml(path) if path.suffix.lower() == ".toml" else _load_sound_pack(path)


def no_sound_error(name: str) -> UserError:
    return UserError(
        f"{plain(name)} has no sound that plays, so our own words are spoken.",
        "Install it again, then run `thanos-voice reload`.",
    )


def _in_claudes_profile(name: str) -> str | None:
    """A service lacks this variable, so such a pack has to be chosen by its path."""
    profile = os.environ.get("CLAUDE_CONFIG_DIR")
    folder = profile and os.path.abspath(Path(profile, PEON_PING_PACKS, plain(name).lower()))
    return folder if folder and os.path.isfile(Path(folder, openpeon.MANIFEST)) else None


def _load_toml(path: Path) -> LoadedPack:
    document = parse_toml(read_user_file(path) or "", str(path))
    loaded = LoadedPack(pack_from(document, str(path)), path.parent)
    for template in loaded.pack.every_template():
        if template.sound and not os.path.isfile(loaded.file_of(template).path):
            raise UserError(
                f"{path}: there is no sound file {plain(template.sound)[:200]}.",
                "Give its path, from the pack's own folder or in full.",
            )
    return loaded


def _load_sound_pack(path: Path) -> LoadedPack:
    folder = path.parent if path.name == openpeon.MANIFEST else path
    if system.is_protected(folder):
        raise UserError(
            f"macOS keeps a service out of {folder}.", "Move the pack to ~/.openpeon/packs."
        )
    with cannot(f"read {folder}", "Make it readable."):
        title, sounds, left_out = openpeon.read_pack(folder)
    description = f"{title}, a sound pack" if title else "A sound pack"
    words = replace(_load_toml(SHIPPED / "thanos.toml").pack, description=description)
    return LoadedPack(words, folder, sounds, left_out)
