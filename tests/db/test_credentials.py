"""No address, error or log shows a credential, however the address is mistyped."""

import traceback

import pytest

from tests.support.servers import eventually
from tictac import TictacError
from tictac_db.connection.masking import masked
from tictac_producer import Client

SECRET = "s3cret"
MISTYPED = [
    "{scheme}://s3cret@{server}/0",
    "{scheme}://s3cret:@{server}/0",
    "{scheme}://s3cret:s3cret@{server}/0",
    "{scheme}://ann;s3cret@{server}/0",
    "{scheme}://ann:s3cret/s3cret@{server}/0",
    "{scheme}://ann:s3cret#s3cret@{server}/0",
    "{scheme}://ann:s3cret?s3cret@{server}/0",
    "{scheme}://ann:s3cret{server}/0",
    "{scheme}://ann:s3cret%40{server}/0",
    "{scheme}:/ann:s3cret@{server}/0",
    "{scheme}//s3cret@{server}/0",
    "s3cret@{server}",
    "{server},password=s3cret",
    "host=127.0.0.1 password='s3cret s3cret'",
    "{scheme}://{server}/0&password=s3cret",
    "{scheme}://{server}/0?pwd=s3cret",
    "{scheme}://{server}/0?s3cret",
    "{scheme}://{server}/0?password=s3cret&s3cret=s3cret",
    "{scheme}://{server}/0?password=s3cret@s3cret",
    "{scheme}://{server}/0?sslmode=prefer?password=s3cret",
    "{scheme}://{server}/0?db=0;password=s3cret",
]


def everything_said(database, broker):
    said = ""
    try:
        with Client(database, broker) as client:
            said = repr(client.doctor())
            list(client.jobs())
    except TictacError as error:
        said += "".join(traceback.format_exception(error))
    return said


@pytest.mark.parametrize("form", MISTYPED)
def test_the_database(postgres, caplog, form):
    address = form.format(scheme="postgresql", server=f"127.0.0.1:{postgres.port}")
    said = everything_said(address, "")
    assert "database" in said
    assert SECRET not in said + caplog.text


def test_the_broker(redis, tmp_path, caplog):
    for form in MISTYPED:
        address = form.format(scheme="redis", server=f"127.0.0.1:{redis.port}")
        said = everything_said(f"sqlite:///{tmp_path}/tictac.db", address)
        assert "broker" in said
        assert SECRET not in said + caplog.text, form


def test_a_login_without_a_colon_is_the_brokers_password(redis, tmp_path):
    redis.client.config_set("requirepass", SECRET)
    with Client(f"sqlite:///{tmp_path}/tictac.db", redis.url.replace("//", f"//{SECRET}@")) as client:
        [check] = [check for check in client.doctor() if check.check == "broker"]
    assert (check.ok, check.finding) == (True, f"redis://***@127.0.0.1:{redis.port}/0 answers")


def test_a_workers_log(deploy, redis):
    worker = deploy(None, redis.url.replace("//", f"//{SECRET}:@")).start("worker", "--concurrency", 1)
    eventually(lambda: "Cannot connect to redis://" in worker.log(), "the worker to complain", seconds=200)
    assert SECRET not in worker.log()


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("redis://:pw@host/0", "redis://***@host/0"),
        ("postgresql://ann:p@:/w@a:5432,[::1]/db", "postgresql://***@a:5432,[::1]/db"),
        ("postgresql:///db?host=/run&password=p&w=1", "postgresql:///db?host=/run&password=***"),
        (
            "sentinel://:pw@a:1;sentinel://b:2/0?master_name=m",
            "sentinel://***@a:1;sentinel://b:2/0?master_name=m",
        ),
        ("unix://:pw@/run/redis.sock", "unix://***@/run/redis.sock"),
        ("sqlite:///a@b, c.db?mode=ro", "sqlite:///a@b, c.db?mode=ro"),
    ],
)
def test_what_names_the_server_is_still_shown(address, shown):
    assert masked(address) == shown
