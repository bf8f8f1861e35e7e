"""The base of the loopback servers that stand in for hosted services."""

import contextlib
import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Received:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Received(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        self.server.stand_in.requests.append(request)
        self.server.stand_in.answer(request, self)

    do_POST = do_GET

    def do_DELETE(self):
        self.do_GET() if self.server.stand_in.takes_delete else self.send_error(501)

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass

    def reply(self, body, status=200, content_type="application/json", headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.begin(status, content_type, {"Content-Length": len(data), **(headers or {})})
        self.wfile.write(data)

    def begin(self, status, content_type, headers):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def stream(self, chunks, content_type, cut=False):
        self.begin(200, content_type, {"Transfer-Encoding": "chunked"})
        for chunk in chunks:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if cut:
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def hang(self):
        self.server.stand_in.closing.wait()
        self.close_connection = True


class StandIn:
    """Subclasses define `answer(request, exchange)`. Use it in a `with` block."""

    takes_delete = False

    def __enter__(self):
        self.requests = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Exchange)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
