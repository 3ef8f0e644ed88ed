"""Where a token may go, and what is said of a server that is not the right one."""

import shutil
import ssl
import subprocess
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from tests.conftest import unavailable
from tictac_producer import Client, InvalidOption, ServerRefused, ServerUnavailable, VersionsDiffer
from tictac_producer.backends.remote import wire

SECRET = "tictac_s3cret"
ANSWER = wire.pack(["alive"]) + wire.pack(["newer", 1]) + wire.pack(["result", True])


class Mock:
    """In place of the network: no connection is opened."""

    def __init__(self):
        self.requests = []
        self.answer = httpx.Response(200, content=ANSWER, headers={"Content-Type": wire.MEDIA_TYPE})

    def __call__(self, request):
        self.requests.append(request)
        return self.answer


@pytest.fixture
def mock(monkeypatch):
    mock = Mock()
    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", lambda _, request: mock(request))
    return mock


@pytest.mark.parametrize(
    "server", ["http://games.example", "http://192.0.2.1:8080", "http://localhost.example", "HTTP://0.0.0.0"]
)
def test_no_token_goes_over_plain_http_beyond_this_machine_unless_allowed(mock, monkeypatch, server):
    with pytest.raises(InvalidOption, match="would get the token unencrypted"):
        Client(server=server, token=SECRET)
    assert Client(server=server).embedded
    assert Client(server=server, token=SECRET, allow_http=True).embedded
    monkeypatch.setenv("TICTAC_ALLOW_HTTP", "1")
    assert Client(server=server, token=SECRET).embedded
    assert [each.headers.get("Authorization") for each in mock.requests] == [None, *[f"Bearer {SECRET}"] * 2]


@pytest.mark.parametrize("server", ["http://localhost:1", "http://[::1]:1", "https://games.example/tictac/"])
def test_the_environment_names_the_server_and_the_token(mock, monkeypatch, server):
    monkeypatch.setenv("TICTAC_SERVER", server)
    monkeypatch.setenv("TICTAC_API_TOKEN", f"{SECRET}\n")
    assert Client().embedded
    [request] = mock.requests
    assert request.url == f"{server.removesuffix('/')}/api/calls/embedded"
    assert request.headers["Authorization"] == f"Bearer {SECRET}"


def test_no_proxy_sees_plain_http_for_this_machine(mock, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://proxy.example")
    monkeypatch.setenv("no_proxy", "")

    def is_direct(server):
        http = Client(server=server)._backend.connection._http
        return http._transport_for_url(http.base_url) is http._transport

    assert (is_direct("http://127.0.0.1:1"), is_direct("http://games.example")) == (True, False)


@pytest.mark.parametrize(
    ("server", "token"),
    [
        ("games.example", ""),
        (SECRET, ""),
        (f"https://ann:{SECRET}@games.example", ""),
        (f"https://games.example?token={SECRET}", ""),
        ("https://games.example:port", ""),
        ("https://games.example", f"{SECRET}\nX: y"),
    ],
)
def test_a_bad_address_or_token_is_refused_and_not_repeated(mock, server, token):
    with pytest.raises(InvalidOption) as raised:
        Client(server=server, token=token)
    assert SECRET not in str(raised.value)


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        (
            httpx.Response(307, headers={"Location": f"https://b.example/{SECRET}"}),
            ServerRefused,
            "redirects to",
        ),
        (httpx.Response(401, json={"code": "x", "message": f"not {SECRET}"}), ServerRefused, "not [token]"),
        (
            httpx.Response(404, json={"code": "not_found", "message": ""}),
            VersionsDiffer,
            "upgrade the server",
        ),
        (httpx.Response(200, html="<p>Sign in"), ServerRefused, "does not answer as a tictac service"),
        (httpx.Response(502, json=[]), ServerUnavailable, "502 Bad Gateway"),
        (
            httpx.Response(200, content=ANSWER[:-1], headers={"Content-Type": wire.MEDIA_TYPE}),
            ServerUnavailable,
            "broke off",
        ),
    ],
)
def test_any_other_answer_is_one_line_without_the_token(mock, answer, error, words):
    mock.answer = answer
    with pytest.raises(error) as raised:
        Client(server="https://a.example", token=SECRET).totals()
    assert words in str(raised.value)
    assert SECRET not in "".join(traceback.format_exception(raised.value))
    assert [each.url.host for each in mock.requests] == ["a.example"]


def test_a_certificate_is_verified(tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        unavailable("openssl is not on PATH")
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    naming = "-subj /CN=tictac -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), *naming.split()], cwd=tmp_path, check=True, capture_output=True)
    tokens = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            tokens.append(self.headers["Authorization"])
            self.rfile.read(int(self.headers["Content-Length"]))
            head = (
                f"HTTP/1.0 200 OK\r\nContent-Type: {wire.MEDIA_TYPE}\r\nContent-Length: {len(ANSWER)}\r\n\r\n"
            )
            self.wfile.write(head.encode() + ANSWER)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"https://127.0.0.1:{server.server_port}"
        with pytest.raises(ServerRefused, match=r"self.signed certificate.*SSL_CERT_FILE"):
            Client(server=address, token=SECRET).totals()
        assert tokens == []
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        assert Client(server=address, token=SECRET).embedded
        server.shutdown()
    assert tokens == [f"Bearer {SECRET}"]
