"""The compose file's own commands, environments and health checks, run without Docker.

They are plain processes, unless `.ci/image` names in IMAGE_CONTAINER a container of buildah's to run them in.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import pytest
import yaml

from tests.conftest import start, unavailable
from tests.support.deployment import Deployment
from tests.support.servers import Postgres, Redis, eventually, free_port

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
SECRETS = {"POSTGRES_PASSWORD": "p@ss:w/rd%", "TICTAC_API_TOKEN": "a-token-for-the-test"}
CONTAINER = os.environ.get("IMAGE_CONTAINER")
INPUT = '{"size": 3, "moves": [3, 1, 5, 7, 9, 4]}\n{"board": "XX../OOO./X.../....", "player": "X"}\n'


def resolve(variables):
    program = shutil.which("docker-compose") or unavailable("docker-compose is not installed")
    command = [program, "--env-file", os.devnull, "config"]
    return subprocess.run(
        command, cwd=ROOT, env={"PATH": os.defpath, **variables}, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def services():
    resolved = resolve(SECRETS)
    assert resolved.returncode == 0, resolved.stderr
    return yaml.safe_load(resolved.stdout)["services"]


def in_image(words, settings=None):
    variables = [f"--env={name}={value}" for name, value in (settings or {}).items()]
    return ["buildah", "run", *variables, CONTAINER, "--", *words]


def entry_point():
    if not CONTAINER:
        return ["tictac"]
    described = subprocess.check_output(["buildah", "inspect", CONTAINER])
    return json.loads(described)["OCIv1"]["config"]["Entrypoint"]


def test_there_is_no_default_password():
    assert "set POSTGRES_PASSWORD" in resolve({"TICTAC_API_TOKEN": "x"}).stderr


def test_ports_are_on_loopback_and_workers_can_scale(services):
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {
        "127.0.0.1"
    }
    assert not services["worker"].keys() & {"ports", "container_name"}
    assert re.search(r"^USER tictac$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def test_the_services_work_together(services, tmp_path):
    ports = {"5432": free_port(), "6379": free_port(), "8080": free_port()}

    def here(text):
        """Every container becomes this machine, each with a port of its own."""
        text = re.sub(r"(?<=[@/])(postgres|redis)(?=:)|^0\.0\.0\.0$", "127.0.0.1", text)
        return re.sub("|".join(ports), lambda port: str(ports[port[0]]), text)

    def command(name):
        return [here(word) for word in services[name]["command"]]

    with ExitStack() as stack:
        given = services["postgres"]["environment"]
        login = {"user": given["POSTGRES_USER"], "password": given["POSTGRES_PASSWORD"]}
        postgres = stack.enter_context(
            start(lambda: Postgres(ports["5432"], command("postgres")[1:], **login))
        )
        stack.enter_context(start(lambda: Redis(ports["6379"], [*command("redis"), "--bind", "127.0.0.1"])))
        site = stack.enter_context(closing(Deployment(tmp_path, postgres.new_database(given["POSTGRES_DB"]))))
        path = os.pathsep.join([str(Path(sys.executable).parent), str(postgres.programs), os.environ["PATH"]])

        def process(name, words):
            """The command line and the environment that run `words` in a service."""
            settings = {key: here(value) for key, value in services[name].get("environment", {}).items()}
            if CONTAINER and "build" in services[name]:
                return in_image(words, settings), outside
            return words, outside | {"PATH": path} | settings

        def healthy(name):
            check, environment = process(
                name, [here(word) for word in services[name]["healthcheck"]["test"][1:]]
            )
            return subprocess.run(check, env=environment, capture_output=True).returncode == 0

        outside = site.environment
        assert not healthy("worker")
        for name in ("worker", "worker", "api"):
            program, site.environment = process(name, [*entry_point(), *command(name)])
            started = site.start(program=program)
            stack.callback(stop, started)
        for name in services:
            eventually(lambda name=name: healthy(name), f"{name} to be healthy", seconds=200)
        uploaded = httpx.post(
            here("http://127.0.0.1:8080/api/jobs?file=mixed.jsonl"),
            content=INPUT,
            headers={"Authorization": f"Bearer {SECRETS['TICTAC_API_TOKEN']}"},
            timeout=60,
            trust_env=False,
        )
        assert uploaded.status_code == 202, uploaded.text
        eventually(lambda: site.client.status(1).ended, seconds=200)
        assert site.sql("SELECT verdict, decided_at FROM verdicts") == [("Ezio", 6)]
        assert site.sql("SELECT sector, strategy FROM moves") == [(8, "search")]


def stop(process):
    """As Docker does. Buildah passes the signal on to what it runs, which a kill would leave behind."""
    process.terminate()
    process.wait(60)


if CONTAINER:

    def test_the_image_has_no_privileges_and_its_code_is_compiled():
        def output(*words):
            return subprocess.check_output(in_image(words), text=True)

        assert output("id", "--user") == "10001\n"
        compiled = output("find", "/var/cache/tictac", "-type", "f", "-printf", "%p %T@\n")
        output("python", "-m", "tictac_worker.warming")
        assert output("find", "/var/cache/tictac", "-type", "f", "-printf", "%p %T@\n") == compiled != ""
