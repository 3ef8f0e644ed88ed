"""A real `tictac serve` on a free port."""

import re
import socket
import ssl

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.support.deployment import TICTAC
from tests.support.servers import eventually

TOKEN = "open-sesame"
GAME_SITE = "https://games.example"
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # by default, each client would load every certificate

STALE, EZIO, ALTAIR = "3 5 9 3 7 8 2 4 6 1\n", "3 3 1 5 7 9 4 6 8 2\n", "3 3 1 6 9 5 7 4 8 2\n"
UNFINISHED, REPEATED = "4 6 7\n", "3 1 1\n"
ARCHIVE = STALE + EZIO + ALTAIR + UNFINISHED + REPEATED
MUST_BLOCK = [[0, 0, 3], [0, 3, 0], [0, 0, 5]]


def padded(name, games):
    """A file that starts like no other, and is long enough to get its job before its end has come."""
    return f"# {name * 9}\n" + f"# {'padding' * 140}\n" * 500 + games


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


class Server(httpx.Client):
    """Its methods call the server, with the token if there is one."""

    def __init__(self, deployment, *flags, port=0, program=TICTAC):
        self.deployment = deployment
        self.process = deployment.start("serve", "--port", port, *flags, program=program)
        self.port = int(eventually(self._announcement, "the server to start")[1])
        self.url = f"http://127.0.0.1:{self.port}"
        token = deployment.environment.get("TICTAC_API_TOKEN")
        headers = bearer(token) if token else {}
        super().__init__(base_url=self.url, headers=headers, timeout=200, trust_env=False, verify=NO_TLS)

    def _announcement(self):
        assert self.process.poll() is None, self.process.log()
        return re.search(r"serving on http://\S+:(\d+)", self.process.log())

    def read(self, path, **parameters):
        return self.get(path, params=parameters).raise_for_status().json()

    def records(self, kind, **parameters):
        return self.read(f"/api/{kind}", **parameters)["records"]

    def metrics(self):
        families = text_string_to_metric_families(self.get("/metrics").text)
        return {(each.name, *each.labels.values()): each.value for kind in families for each in kind.samples}

    def new_token(self, name, role):
        """The headers that call with it."""
        return bearer(self.post("/api/tokens", json={"name": name, "role": role}).json()["token"])

    def ended(self, job):
        def find():
            found = self.read(f"/api/jobs/{job}")
            return found["state"] in ("done", "failed", "cancelled") and found

        return eventually(find, f"job {job} to end", seconds=200)

    def store(self, content, **options):
        """Upload, wait for the results, and return the job's number."""
        options = {"again": True, **options}  # tests share a server, and some their games
        answer = self.post("/api/jobs", content=content, params=options)
        assert answer.is_success or answer.json()["code"] == "nothing_usable", answer.text
        job = answer.json()["job"]
        assert self.ended(job)["state"] == "done"
        return job

    def job_named(self, name):
        def find():
            return [job for job in self.records("jobs", order="newest") if job["name"] == name]

        return eventually(find, f"a job named {name}")[0]

    def begin_upload(self, name, sent, *, content_type="text/plain", more=1, headers=""):
        """A socket on which an upload is under way, with `more` bytes promised than were sent."""
        connection = socket.create_connection(("127.0.0.1", self.port))
        head = (
            f"POST /api/jobs?name={name}&again=true HTTP/1.1\r\nHost: localhost\r\n{headers}"
            f"Content-Type: {content_type}\r\nContent-Length: {len(sent) + more}\r\n\r\n"
        )
        connection.sendall((head + sent).encode())
        return connection

    def begin_get(self, path, headers):
        """A socket on which a request has been sent, and whose answer nobody reads."""
        connection = socket.socket()
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        connection.connect(("127.0.0.1", self.port))
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        connection.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n{lines}\r\n".encode())
        return connection

    def stop(self):
        self.close()
        self.process.terminate()
        self.process.wait(200)
        assert "Traceback" not in self.process.log(), self.process.log()


def problem(response):
    """The status, the code and the field of an error, whose message must say something."""
    body = response.json()
    assert body["message"]
    return response.status_code, body["code"], body["field"]
