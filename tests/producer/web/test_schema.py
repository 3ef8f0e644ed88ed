"""Schemathesis against the server's own OpenAPI document. SCHEMA_EXAMPLES=200 makes a thorough run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.producer.web.server import ARCHIVE, MUST_BLOCK, TOKEN, Server

pytestmark = pytest.mark.slow

EXAMPLES = os.environ.get("SCHEMA_EXAMPLES")
PHASES = "examples,coverage,fuzzing,stateful" if EXAMPLES else "examples,fuzzing"
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]


def test_no_request_gets_a_server_error_or_an_answer_outside_the_schema(deploy, tmp_path):
    server = Server(deploy(API_TOKEN=TOKEN), "--max-nodes", 2000)
    for _ in range(2):  # so that answers hold every kind of record
        server.store(ARCHIVE, review=True)
        server.store(json.dumps({"board": MUST_BLOCK, "event": "final"}))
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {TOKEN}", "--checks", ",".join(CHECKS)),
        *("--phases", PHASES, "--max-examples", EXAMPLES or "5"),
        *("--seed", "1", "--request-timeout", "200"),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    operations = sum(map(len, server.read("/openapi.json")["paths"].values()))
    assert f"Tested: {operations}" in done.stdout, done.stdout
    server.stop()
