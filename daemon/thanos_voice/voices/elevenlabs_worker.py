"""The process that holds the ElevenLabs SDK, and streams any number of takes at once."""

import re
import sys
from collections.abc import AsyncIterator, Mapping

import httpx
import msgspec
import trio
from elevenlabs import VoiceSettings
from elevenlabs.client import AsyncElevenLabs
from elevenlabs.core.api_error import ApiError

from thanos_voice.sound.clip import SAMPLE_BYTES
from thanos_voice.voices import pipe
from thanos_voice.voices.elevenlabs_errors import refusal
from thanos_voice.voices.faults import AWHILE_SECONDS, EngineError, Fault

RATE = 24_000  # The highest that every plan allows.
CHUNK_BYTES = 1024
WAIT_SECONDS = 5  # For the first audio, and between pieces.
# No honest take is longer than this, or slower to arrive.
BASE_SECONDS = 15
SECONDS_A_CHARACTER = 0.5
PAID_PAUSE_SECONDS = 30  # After a failure that may have been charged for.

_DOCUMENT = re.compile(rb'(\xef\xbb\xbf)?\s{0,64}(<!doctype|<html|<head|<\?xml|\{\s*"\w+")', re.I)
_NOT_AUDIO = Fault(
    "ElevenLabs sent something that is not audio.",
    "Check elevenlabs.base_url, and whether the network wants a sign-in.",
    AWHILE_SECONDS,
)
_CUT = Fault("The audio from ElevenLabs was cut short.", seconds=PAID_PAUSE_SECONDS)
_LATE = Fault("ElevenLabs did not answer in time.", "Check the network.", PAID_PAUSE_SECONDS)
_UNREACHABLE = Fault("ElevenLabs cannot be reached.", "Check the network.", free=True)


class Buyer:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self._http = http
        self._answers = pipe.claim_stdout()
        self._under_way: dict[int, trio.CancelScope] = {}

    async def serve(self) -> None:
        buffer = bytearray()
        async with trio.open_nursery() as nursery:
            async for block in trio.lowlevel.FdStream(sys.stdin.fileno()):
                buffer += block
                for message in pipe.unpack(buffer):
                    order = msgspec.msgpack.decode(message, type=pipe.Order[pipe.ElevenLabsRequest])
                    if order.request:
                        self._under_way[order.job] = trio.CancelScope()
                        nursery.start_soon(self._fulfil, order.job, order.request)
                    elif scope := self._under_way.get(order.job):
                        scope.cancel()
            nursery.cancel_scope.cancel()

    async def _fulfil(self, job: int, request: pipe.ElevenLabsRequest) -> None:
        fault = None
        try:
            with self._under_way[job]:
                await self._stream(job, request)
        except EngineError as error:
            fault = error.fault
        except ApiError as error:
            fault = refusal(error.status_code or 0, error.body, error.headers or {})
        except (httpx.ConnectError, httpx.ProxyError, httpx.InvalidURL):
            fault = _UNREACHABLE
        except trio.TooSlowError:
            fault = _LATE
        except (httpx.HTTPError, OSError, ValueError):
            fault = _CUT
        del self._under_way[job]
        self._send(pipe.Answer(job, fault=fault))

    async def _stream(self, job: int, request: pipe.ElevenLabsRequest) -> None:
        sdk = AsyncElevenLabs(
            base_url=request.base_url, api_key=request.key, httpx_client=self._http
        )
        # The SDK imports each part on first use, which is what a rehearsal is for.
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
                chunks: AsyncIterator[bytes] = response.data
                async for chunk in chunks:
                    if not received and _DOCUMENT.match(chunk):
                        raise EngineError(_NOT_AUDIO)
                    received += len(chunk)
                    if received > longest * RATE * SAMPLE_BYTES:
                        raise EngineError(_NOT_AUDIO)
                    if received % SAMPLE_BYTES:  # Only the last chunk can be odd.
                        raise EngineError(_CUT)
                    self._send(pipe.Answer(job, chunk, RATE, last=False))
                    patience.deadline = min(trio.current_time() + WAIT_SECONDS, give_up)
        if not received:
            raise EngineError(_NOT_AUDIO)

    def _send(self, answer: pipe.Answer) -> None:
        self._answers.write(pipe.pack(answer))
        self._answers.flush()


def _check_type(headers: Mapping[str, str]) -> None:
    kind = headers.get("content-type", "").lower()
    if kind.startswith("text/") or "json" in kind or "xml" in kind:
        raise EngineError(_NOT_AUDIO)


async def main() -> None:
    # It follows no redirect, which would carry the key elsewhere.
    async with httpx.AsyncClient(timeout=None) as http:
        await Buyer(http).serve()


if __name__ == "__main__":
    trio.run(main)
