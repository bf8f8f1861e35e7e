"""The process that holds the ElevenLabs SDK, and streams any number of clips at once."""

import functools
import re
from collections.abc import Mapping

import httpx
import trio
from elevenlabs import VoiceSettings
from elevenlabs.client import AsyncElevenLabs
from elevenlabs.core.api_error import ApiError

from thanos_voice.base.errors import UserError
from thanos_voice.base.http import TooLong, limited, making_client
from thanos_voice.base.worker import Send
from thanos_voice.sound.clip import SAMPLE_BYTES, Clip
from thanos_voice.voices.engines.elevenlabs.engine import Request
from thanos_voice.voices.engines.elevenlabs.refusals import refusal
from thanos_voice.voices.faults import AWHILE_SECONDS, EngineError

RATE = 24_000  # The highest that every plan allows.
CHUNK_BYTES = 1024
WAIT_SECONDS = 5  # For the first audio, and between pieces.
# No honest clip is longer than this, or slower to arrive.
BASE_SECONDS = 15
SECONDS_A_CHARACTER = 0.5
PAID_PAUSE_SECONDS = 30  # After a failure that may have been charged for.

_DOCUMENT = re.compile(rb'(\xef\xbb\xbf)?\s{0,64}(<!doctype|<html|<head|<\?xml|\{\s*"\w+")', re.I)
_AUDIO_FILE = re.compile(rb"ID3[\2-\4]\0|OggS\0|RIFF....WAVE", re.DOTALL)  # It would play as noise.
_NOT_AUDIO = EngineError(
    "ElevenLabs sent something that is not audio.",
    "Check elevenlabs.base_url, and whether the network wants a sign-in.",
    AWHILE_SECONDS,
)
_CUT = EngineError("The audio from ElevenLabs was cut short.", seconds=PAID_PAUSE_SECONDS)
_LATE = EngineError("ElevenLabs did not answer in time.", "Check the network.", PAID_PAUSE_SECONDS)
_UNREACHABLE = EngineError("ElevenLabs cannot be reached.", "Check the network.", free=True)


async def handle(request: Request, send: Send[Clip]) -> None:
    try:
        await _stream(request, send)
    except ApiError as error:
        raise refusal(error.status_code or 0, error.body, error.headers or {}) from None
    except (httpx.ConnectError, httpx.ProxyError, httpx.InvalidURL):
        raise _UNREACHABLE.copy() from None
    except TooLong:
        raise _NOT_AUDIO.copy() from None
    except trio.TooSlowError:
        raise _LATE.copy() from None
    except (httpx.HTTPError, OSError, ValueError):
        raise _CUT.copy() from None


@functools.cache
def _http() -> httpx.AsyncClient:
    """It follows no redirect, which would carry the key elsewhere."""
    try:
        with making_client("ElevenLabs", httpx.InvalidURL):
            return httpx.AsyncClient(timeout=None)
    except UserError as error:
        raise EngineError(error.problem, error.fix, AWHILE_SECONDS, free=True) from None


async def _stream(request: Request, send: Send[Clip]) -> None:
    sdk = AsyncElevenLabs(base_url=request.base_url, api_key=request.key, httpx_client=_http())
    # The SDK imports each part on first use, so a request without text comes this far.
    speech = sdk.text_to_speech.with_raw_response
    settings = VoiceSettings.model_validate(request.voice_settings)
    if not request.text:
        return
    longest = BASE_SECONDS + SECONDS_A_CHARACTER * len(request.text)
    give_up = trio.current_time() + longest
    with trio.fail_after(WAIT_SECONDS) as patience:
        async with speech.stream(
            request.voice_id,
            text=request.text,
            model_id=request.model,
            output_format="pcm_24000",
            language_code=request.language or ...,
            voice_settings=settings if request.voice_settings else ...,
            # Its retries sleep through asyncio, which fails under trio.
            request_options={"max_retries": 0, "chunk_size": CHUNK_BYTES},
        ) as response:
            _check_type(response.headers)
            received = 0
            async for chunk in limited(response.data, int(longest * RATE * SAMPLE_BYTES)):
                if not received and (_DOCUMENT.match(chunk) or _AUDIO_FILE.match(chunk)):
                    raise _NOT_AUDIO.copy()
                received += len(chunk)
                if received % SAMPLE_BYTES:  # Only the last chunk can be odd.
                    raise _CUT.copy()
                send(Clip(chunk, RATE))
                patience.deadline = min(trio.current_time() + WAIT_SECONDS, give_up)
    if not received:
        raise _NOT_AUDIO.copy()


def _check_type(headers: Mapping[str, str]) -> None:
    kind = headers.get("content-type", "").lower()
    if kind.startswith("text/") or "json" in kind or "xml" in kind:
        raise _NOT_AUDIO.copy()
