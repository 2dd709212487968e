"""A reverse proxy on loopback, as a newsroom would put in front of the live page."""

from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread

HOST = "news.example"  # the name under which it passes requests on


class Proxy(ThreadingTCPServer):
    """Serves `upstream` (HOST:PORT) under `prefix`, which it `strips` or passes on."""

    request_queue_size = 64

    def __init__(self, prefix, strips):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.prefix, self.strips, self.upstream = prefix, strips, None
        self.url = f"http://127.0.0.1:{self.server_address[1]}{prefix}"
        self.public_url = f"https://{HOST}{prefix}"

    def fetch(self, path):
        if not path.startswith(self.prefix):
            return 404, "text/plain", b"not under the prefix"
        if self.strips:
            path = path.removeprefix(self.prefix) or "/"
        if self.upstream:
            connection = HTTPConnection(self.upstream, timeout=120)
            with suppress(OSError, HTTPException), closing(connection):
                connection.request("GET", path, headers={"Host": HOST})
                answer = connection.getresponse()
                return answer.status, answer.getheader("Content-Type"), answer.read()
        return 502, "text/html", b"<h1>Bad Gateway</h1>"


class _Handler(BaseHTTPRequestHandler):
    timeout = 10

    def do_GET(self):
        status, content_type, body = self.server.fetch(self.path)
        with suppress(OSError):  # the page was closed
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def proxying(prefix="/desk/trace", *, strips=True):
    with Proxy(prefix, strips) as proxy:
        thread = Thread(target=proxy.serve_forever, args=(0.05,))
        thread.start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
            thread.join()
