"""The keys that let words leave the daemon. No mistake in the file may keep one of them on."""

from operator import attrgetter

from thanos_voice.settings.schema import Settings
from thanos_voice.settings.survey import survey

# Each with the value that is off, which is also its default.
SENDING_KEYS: dict[str, object] = {
    "llm.enabled": False,
    "voice.cloud_text": False,
    "push.url": "",
    "push.details": False,
    "on_news.command": (),
    "socket.remote_preferences": False,
}


def stops_sending(key: str, value: object) -> bool:
    return key in SENDING_KEYS and not value


def no_longer_on(text: str, current: Settings) -> list[str]:
    """The keys that are on in `current`, and that no valid line of `text` switches on."""
    values = survey(text)[0]
    return [key for key in SENDING_KEYS if attrgetter(key)(current) and not values.get(key)]
