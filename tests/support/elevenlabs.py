"""ElevenLabs on loopback, failing in the ways that the real service is reported to."""

import math
import threading
import time
from array import array

from support.stand_in import StandIn

KEY = "sk_0123456789abcdef0123456789abcdef"
VOICE_ID = "6WwXjDDEMyNmFG95zycZ"
RATE = 24_000
ERRORS = {
    "invalid_voice_settings": 400,
    "unsupported_language": 400,
    "model_not_found": 400,
    "free_users_not_allowed": 400,
    "payment_issue": 401,
    "invalid_api_key": 401,
    "quota_exceeded": 401,
    "missing_permissions": 401,
    "detected_unusual_activity": 401,
    "voice_access_denied": 401,
    "insufficient_credits": 402,
    "paid_plan_required": 402,
    "payment_required": 402,
    "output_format_not_allowed": 403,
    "insufficient_permissions": 403,
    "voice_not_found": 404,
    "too_many_concurrent_requests": 429,
    "concurrent_limit_exceeded": 429,
    "rate_limit_exceeded": 429,
    "system_busy": 429,
}
PAGE = b"<!DOCTYPE html><html><body>" + b"Sign in to use this network. " * 100 + b"</body></html>"


def tone(seconds, rate=RATE, level=6000):
    wave = (level * math.sin(2 * math.pi * 400 * n / rate) for n in range(round(seconds * rate)))
    return array("h", map(round, wave)).tobytes()


class ElevenLabs(StandIn):
    """Every text comes back as `audio`, unless `failure` is set.

    That is a key of ERRORS, or "html", "html as audio", "cut", "half a sample", "empty",
    "silence", "mp3", "bad gateway", "redirect" or "hang".
    """

    def __init__(self):
        self.audio = bytes(RATE // 5) + tone(0.5)
        self.failure = None
        self.error_field = "status"  # Newer replies use "code".
        self.concurrency = 4
        self.most_at_once = 0
        self.seconds_a_take = 0
        self.may_finish = threading.Event()  # Clear it to hold back the second half of a take.
        self.may_finish.set()
        self.bought = []  # The JSON of each request that was charged for.
        self.voices = [
            {"voice_id": VOICE_ID, "name": "Eldrin", "category": "professional"},
            {"voice_id": "OZ0L6eISlOejga3XjDFt", "name": "Talia", "labels": {"gender": "female"}},
            {"voice_id": "t1tanT1tanT1tanT1tan", "name": "Titan", "category": "generated"},
        ]
        self._at_once = 0
        self._lock = threading.Lock()

    def __exit__(self, *details):
        self.may_finish.set()
        super().__exit__(*details)

    def settings(self):
        """The [elevenlabs] section that points here."""
        return f'[elevenlabs]\nbase_url = "{self.url}"\nvoice_id = "{VOICE_ID}"\n'

    @property
    def texts(self):
        return [request["text"] for request in self.bought]

    def answer(self, request, exchange):
        if request.headers["xi-api-key"] != KEY:
            self._refuse(exchange, "invalid_api_key")
        elif self.failure in ERRORS:
            self._refuse(exchange, self.failure)
        elif self.failure == "html":
            exchange.reply(PAGE, content_type="text/html")
        elif self.failure == "mp3":
            exchange.reply(b"ID3\4\0\0" + self.audio, content_type="audio/mpeg")
        elif self.failure == "bad gateway":
            exchange.reply(PAGE, 502, "text/html")
        elif self.failure == "redirect":
            exchange.reply(b"", 307, headers={"Location": f"{self.url}/elsewhere"})
        elif self.failure == "hang":
            exchange.hang()
        elif request.path == "/v2/voices":
            self._list(request, exchange)
        elif reason := self._objection(request):
            self._refuse(exchange, reason)
        else:
            self._speak(request, exchange)

    def _objection(self, request):
        body = request.json
        if request.path.split("/")[3] not in [voice["voice_id"] for voice in self.voices]:
            return "voice_not_found"
        if request.query["output_format"] != "pcm_24000":
            return "output_format_not_allowed"
        if not 0.7 <= (body.get("voice_settings") or {}).get("speed", 1) <= 1.2:
            return "invalid_voice_settings"
        if body["model_id"] == "eleven_multilingual_v2" and body.get("language_code"):
            return "unsupported_language"
        return None

    def _refuse(self, exchange, name):
        exchange.reply({"detail": {self.error_field: name, "message": "Refused."}}, ERRORS[name])

    def _list(self, request, exchange):
        start = int(request.query.get("next_page_token", 0))
        end = start + 2
        has_more = end < len(self.voices)
        exchange.reply(
            {
                "voices": self.voices[start:end],
                "has_more": has_more,
                "total_count": len(self.voices),
                "next_page_token": str(end) if has_more else None,
            }
        )

    def _speak(self, request, exchange):
        with self._lock:
            is_crowded = self._at_once >= self.concurrency
            self.most_at_once = max(self.most_at_once, self._at_once + 1)
            self._at_once += not is_crowded
        if is_crowded:
            self._refuse(exchange, "too_many_concurrent_requests")
            return
        self.bought.append(request.json)
        exchange.stream(self._chunks(), "audio/pcm", cut=self.failure == "cut")

    def _chunks(self):
        audio = {
            "html as audio": PAGE,
            "half a sample": self.audio[:-1],
            "empty": b"",
            "silence": bytes(RATE),
        }.get(self.failure, self.audio)
        middle = len(audio) // 2 | 1  # The network does not respect samples.
        try:
            if audio:
                yield audio[:middle]
                self.may_finish.wait()
                time.sleep(self.seconds_a_take)
                yield audio[middle:]
        finally:
            with self._lock:
                self._at_once -= 1
