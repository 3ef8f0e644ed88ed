"""`tictac serve`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tictac.runtime.lazy import lazy
from tictac_producer import Client
from tictac_producer.cli.flags import flag, option
from tictac_producer.cli.terminal import keep_a_log, say
from tictac_producer.web.policy import (
    DEFAULT_MAX_NODES,
    DEFAULT_MAX_QUERIES,
    DEFAULT_MAX_UPLOAD,
    Policy,
    parse_bytes,
)

if TYPE_CHECKING:
    from tictac_producer.web import app, server
else:
    app = lazy("tictac_producer.web.app")
    server = lazy("tictac_producer.web.server")


def serve(
    client: Client,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8080,
    tls_cert: Annotated[Path | None, option("FILE", "Serve HTTPS with this certificate, in PEM.")] = None,
    tls_key: Annotated[Path | None, option("FILE", "Its key, unless that is in the same file.")] = None,
    allow_origin: Annotated[
        list[str] | None, option("URL", "A web site whose pages may call /api/move. May be repeated.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, option("NAME", "A name to answer to where no token is set. May be repeated.")
    ] = None,
    public_move: Annotated[bool, flag("--public-move", "Let /api/move be called without a token.")] = False,
    no_auth: Annotated[bool, flag("--no-auth", "Serve beyond loopback although no token is set.")] = False,
    max_upload: Annotated[
        str, typer.Option(metavar="SIZE", help="The largest upload or remote submit, such as 500MB.")
    ] = DEFAULT_MAX_UPLOAD,
    max_nodes: Annotated[
        int, typer.Option(metavar="N", help="The largest search budget that a request may ask for.")
    ] = DEFAULT_MAX_NODES,
    max_queries: Annotated[
        int, typer.Option(metavar="N", help="Queries and downloads at work at once. One caller gets half.")
    ] = DEFAULT_MAX_QUERIES,
    access_log: Annotated[bool, flag("--access-log", "Log every request.")] = False,
) -> None:
    """Serve the web page and the HTTP API.

    Callers need a token once `tictac token create` has made one, or if TICTAC_API_TOKEN is set, which is
    then an admin's. Without a broker, the server works off the jobs itself.
    """
    policy = Policy(
        token=os.environ.get("TICTAC_API_TOKEN", "").strip() or None,
        hosts=allow_host or (),
        move_origins=allow_origin or (),
        public_move=public_move,
        max_upload_bytes=parse_bytes(max_upload),
        max_nodes=max_nodes,
        max_queries=max_queries,
    )
    certificate = server.Certificate(tls_cert, tls_key) if tls_cert or tls_key else None
    keep_a_log()
    application = app.create_app(client, policy)
    is_guarded = application.state.service.credentials.guarded
    with server.listen(host, port, beyond_loopback=is_guarded or no_auth) as listener:
        say(f"serving on {server.url_of(listener, certificate)} (Ctrl-C stops it)")
        server.run(application, listener, certificate, access_log=access_log)
