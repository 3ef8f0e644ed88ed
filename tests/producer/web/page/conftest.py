import pytest

from tests.producer.web.page.support import league


@pytest.fixture(scope="session")
def league_job(server):
    return server.store(league(), file="league.csv", review=True, nodes=2000)
