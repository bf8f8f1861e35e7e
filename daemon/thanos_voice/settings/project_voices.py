"""The values of `projects.voices`: an engine, and perhaps one of its voices."""

from thanos_voice.base.errors import UserError
from thanos_voice.base.plain import plain
from thanos_voice.settings.parse import KEYS
from thanos_voice.settings.voice import ENGINES, is_local


def split_voice(value: str) -> tuple[str, str]:
    """As in "piper:en_US-ryan-high". The voice may be empty. Raises UserError."""
    engine, _, name = plain(value).partition(":")
    engine, name = engine.strip().lower(), name.strip()
    if engine not in ENGINES:
        raise UserError(
            f'"{plain(value)[:60]}" under projects.voices does not start with an engine.',
            f"Write ENGINE or ENGINE:VOICE, where the engine is one of: {', '.join(ENGINES)}.",
        )
    if name and not voice_key(engine):
        raise UserError(
            f"{engine} has only one voice for each language.",
            f'Under projects.voices, write just "{engine}".',
        )
    return engine, name


def is_cloud_voice(value: str) -> bool:
    try:
        return not is_local(split_voice(value)[0])
    except UserError:  # The local engines speak for a mistyped one.
        return False


def voice_key(engine: str) -> str | None:
    """The setting that names this engine's voice."""
    return next((key for key in (f"{engine}.voice", f"{engine}.voice_id") if key in KEYS), None)
