"""Finding and loading packs. One of the user's own hides a shipped one of the same name."""

import os
from pathlib import Path

import msgspec

from thanos_voice import paths
from thanos_voice.errors import UserError
from thanos_voice.settings.load import read_user_file
from thanos_voice.settings.parse import parse_toml
from thanos_voice.words.packs import Pack, Template, pack_from
from thanos_voice.words.plain import plain

SHIPPED = Path(__file__).parents[1] / "packs"


class LoadedPack(msgspec.Struct, frozen=True):
    pack: Pack
    folder: Path = SHIPPED

    def sound(self, template: Template) -> str:
        return template.sound and str(self.folder / os.path.expanduser(template.sound))


def user_packs() -> Path:
    return paths.config_dir() / "packs"


def pack_paths() -> dict[str, Path]:
    found = [*sorted(SHIPPED.glob("*.toml")), *sorted(user_packs().glob("*.[tT][oO][mM][lL]"))]
    return {path.stem.lower(): path for path in found if not path.name.startswith(".")}


def load_pack(name: str) -> LoadedPack:
    known = pack_paths()
    path = known.get(name.lower().removesuffix(".toml"))
    if path is None:
        raise UserError(
            f"There is no pack named {plain(name)[:60]}.",
            f"Set voice.pack to one of: {', '.join(known)}; or put your own in {user_packs()}.",
        )
    document = parse_toml(read_user_file(path) or "", str(path))
    loaded = LoadedPack(pack_from(document, str(path)), path.parent)
    for template in loaded.pack.every_template():
        if template.sound and not os.path.isfile(loaded.sound(template)):
            raise UserError(
                f"{path}: there is no sound file {plain(template.sound)[:200]}.",
                "Give its path, from the pack's own folder or in full.",
            )
    return loaded
