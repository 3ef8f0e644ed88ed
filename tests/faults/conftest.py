import pytest

from tests.support.servers import eventually
from tests.support.workload import CHUNK_RECORDS, Workload

LEASE_SECONDS = 3


@pytest.fixture(scope="session")
def workload(tmp_path_factory):
    return Workload(tmp_path_factory.mktemp("workload"), chunks=12)


@pytest.fixture
def site(deploy, postgres, redis):
    """A cluster that has no workers yet."""
    return deploy(
        postgres.new_database(), redis.url, LEASE_SECONDS=LEASE_SECONDS, CHUNK_RECORDS=CHUNK_RECORDS
    )


@pytest.fixture
def hold(workload):
    """Submits the workload, and returns once so many chunks run. They go on until the next `rig`."""

    def hold(site, running=1):
        site.rig(sleep=3600)
        site.run(*workload.submit, "--detach")
        eventually(lambda: site.client.queues()[1].running == running, "chunks to be claimed")

    return hold
