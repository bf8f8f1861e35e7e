"""Oura on loopback: its readiness API, its consent page and both of its token addresses."""

import base64
import hashlib
import secrets
import threading
from datetime import date
from urllib.parse import parse_qsl, urlencode

from support.stand_in import StandIn

READINESS = "/v2/usercollection/daily_readiness"
NEWER = "/oauth/v2/ext/oauth-token"
LEGACY = "/oauth/token"
PORTAL = b"<!DOCTYPE html><html><body>Log in to the hotel's network</body></html>"
SERVER_TEXT = "words-from-the-server"


def record(day, score=..., timestamp=None):
    """One day as Oura sends it. Leave `score` out for a record that has none."""
    fields = {"id": secrets.token_hex(8), "contributors": {"hrv_balance": 91}, "day": str(day)}
    fields["timestamp"] = timestamp or f"{day}T00:00:00+00:00"
    return fields if score is ... else {**fields, "score": score}


class Oura(StandIn):
    """Put `oura.settings` in config.toml and `Oura.TOKEN` in OURA_ACCESS_TOKEN.

    Every attribute may be changed while it runs. A failure is an HTTP status, or one of "hang",
    "html", "cut", "trickle", "endless", "empty", "redirect" and "same page".
    """

    TOKEN = "personal-token-3f9a"
    CLIENT_ID = "client-id-7c1d"
    CLIENT_SECRET = "client-secret-e42b"

    def __init__(self, score=68, failure=None):
        self.score = score  # Today's. None until the phone has synced.
        self.failure = failure
        self.records = None  # In place of `score`: everything that there is.
        self.retry_after = "120"
        self.page_size = 25
        self.end_date_included = False

        self.token_path = NEWER  # The one that knows this application.
        self.token_failures = {}  # By path.
        self.before_granting = lambda: None  # Runs once a code or refresh token is spent.
        self.expires_in = 86_400
        self.scope = "extapi:daily"
        self.consents = True
        self.redirect_uri = None  # The registered one. None accepts any.
        self.refuses_redirect_uri = False
        self.access_tokens = {self.TOKEN}
        self.refresh_tokens = set()
        self.reused = 0  # Attempts with a refresh token that is not, or no longer, good.
        self._codes = {}
        self._spending = threading.Lock()

    @property
    def settings(self):
        return f'[oura]\nbase_url = "{self.url}"\n'

    @property
    def polls(self):
        return [request for request in self.requests if request.path == READINESS]

    @property
    def token_requests(self):
        return [request for request in self.requests if request.method == "POST"]

    def grant(self):
        access, refresh = f"access-{secrets.token_hex(8)}", f"refresh-{secrets.token_hex(8)}"
        self.access_tokens.add(access)
        self.refresh_tokens.add(refresh)
        return {
            "token_type": "bearer",
            "access_token": access,
            "refresh_token": refresh,
            "expires_in": self.expires_in,
            "scope": self.scope,
        }

    def answer(self, request, exchange):
        if request.path == READINESS:
            self._readiness(request, exchange)
        elif request.path.endswith("authorize"):
            self._authorize(request.query, exchange)
        elif request.method == "POST":
            self._token(request, exchange)
        else:
            self._fail(404, exchange)

    def _readiness(self, request, exchange):
        if self.failure:
            return self._fail(self.failure, exchange)
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme != "Bearer" or token not in self.access_tokens:
            return self._fail(401, exchange)
        records = self.records
        if records is None:
            records = [] if self.score is None else [record(date.today(), self.score)]
        start, end = request.query["start_date"], request.query["end_date"]
        records = [
            item
            for item in records
            if start <= item["day"] < end or (self.end_date_included and item["day"] == end)
        ]
        first = int(request.query.get("next_token", 0))
        last = first + self.page_size
        following = str(last) if last < len(records) else None
        return exchange.reply({"data": records[first:last], "next_token": following})

    def _authorize(self, query, exchange):
        target = query.get("redirect_uri", self.redirect_uri)
        if (
            (query["client_id"], query["response_type"]) != (self.CLIENT_ID, "code")
            or target != (self.redirect_uri or target)
            or (self.refuses_redirect_uri and "redirect_uri" in query)
        ):
            return self._fail(400, exchange)
        code = secrets.token_hex(8)
        self._codes[code] = query
        verdict = {"code": code} if self.consents else {"error": "access_denied"}
        fields = {**verdict, "state": query["state"], "iss": f"{self.url}/oauth/v2/ext"}
        return exchange.reply(b"", 302, headers={"Location": f"{target}?{urlencode(fields)}"})

    def _token(self, request, exchange):
        if failure := self.token_failures.get(request.path):
            return self._fail(failure, exchange)
        form = dict(parse_qsl(request.body.decode()))
        if request.path != self.token_path:
            return exchange.reply({"error": "invalid_request"}, 400)
        if (form["client_id"], form["client_secret"]) != (self.CLIENT_ID, self.CLIENT_SECRET):
            return exchange.reply({"error": "invalid_client"}, 401)
        with self._spending:
            good = self._spend_code(form) if "code" in form else self._spend_refresh_token(form)
        if not good:
            return exchange.reply({"error": "invalid_grant", "detail": SERVER_TEXT}, 400)
        self.before_granting()
        return exchange.reply(self.grant())

    def _spend_code(self, form):
        asked = self._codes.pop(form["code"], {})
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        return (
            form["grant_type"] == "authorization_code"
            and asked.get("code_challenge_method") == "S256"
            and asked["code_challenge"] == base64.urlsafe_b64encode(digest).decode().rstrip("=")
            and asked.get("redirect_uri") == form.get("redirect_uri")
        )

    def _spend_refresh_token(self, form):
        good = (
            form["grant_type"] == "refresh_token" and form["refresh_token"] in self.refresh_tokens
        )
        self.refresh_tokens.discard(form["refresh_token"])
        self.reused += not good
        return good

    def _fail(self, failure, exchange):
        match failure:
            case "hang":
                exchange.hang()
            case "html":
                exchange.reply(PORTAL, content_type="text/html")
            case "cut":
                exchange.stream([b'{"data": [{"day"'], "application/json", cut=True)
            case "trickle":
                exchange.stream((b" " for _ in iter(self._is_closing, True)), "application/json")
            case "endless":
                spaces = (b" " * 65536 for _ in iter(self.closing.is_set, True))
                exchange.stream(spaces, "application/json")
            case "empty":
                exchange.reply(b"")
            case "redirect":
                exchange.reply(b"", 302, headers={"Location": f"{self.url}/elsewhere"})
            case "same page":
                exchange.reply({"data": [], "next_token": "again"})
            case status:
                detail = [{"loc": ["query"], "msg": SERVER_TEXT}] if status == 422 else SERVER_TEXT
                limits = {"Retry-After": self.retry_after, "X-RateLimit-Limit": 5000}
                body = {"status": status, "title": SERVER_TEXT, "detail": detail}
                exchange.reply(body, status, headers=limits if status == 429 else None)

    def _is_closing(self):
        return self.closing.wait(0.05)
