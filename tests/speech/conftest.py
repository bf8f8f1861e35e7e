import pytest

from support.elevenlabs import KEY, ElevenLabs


@pytest.fixture
def cloud(monkeypatch):
    monkeypatch.setenv("ELEVENLABS_API_KEY", KEY)
    with ElevenLabs() as stand_in:
        yield stand_in
