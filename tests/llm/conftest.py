import importlib

import pytest

from support.openrouter import KEY, OpenRouter
from thanos_voice.keys import Keys
from thanos_voice.llm.writer import Writer
from thanos_voice.settings.llm import LlmSettings
from thanos_voice.settings.schema import Settings
from thanos_voice.spending import Ledger


@pytest.fixture
def openrouter():
    with OpenRouter() as stand_in:
        yield stand_in


@pytest.fixture
def make_writer(openrouter):
    # Loaded now, so that a short deadline is spent on the server and not on the import.
    importlib.import_module("thanos_voice.llm.connection")

    def make(key=KEY, clock=lambda: 0.0, **llm):
        llm = {"enabled": True, "base_url": openrouter.base_url, "deadline_seconds": 60, **llm}
        return Writer(Settings(llm=LlmSettings(**llm)), Keys(openrouter=key), Ledger(), clock)

    return make
