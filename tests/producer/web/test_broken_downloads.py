"""A download that cannot be whole does not end as if it were."""

import httpx
import pytest

from tests.producer.web.server import ALTAIR


def test_a_download_whose_job_is_deleted_is_broken_off(server):
    job = server.store(ALTAIR * 150_000)  # more than the sockets hold
    with server.stream("GET", "/api/games", params={"job": job, "format": "jsonl"}) as download:
        lines = download.iter_lines()
        next(lines)
        server.delete(f"/api/jobs/{job}").raise_for_status()
        with pytest.raises(httpx.RemoteProtocolError):
            list(lines)
    assert f"job {job} was deleted while records were being read" in server.process.log()
