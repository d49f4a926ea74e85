"""`compete host`"""

from contextlib import suppress

import click

from compete.cli import flags
from compete.cli.output import say
from compete.settings import Scope, Settings


@click.command("host")
@flags.address_flags
@click.option(
    "--url", metavar="PUBLIC", help="The address that people use, if a proxy stands in front."
)
@flags.settings("jobs", "scheduler", "bots_dir", "db", scope=Scope.FIELD)
def command(
    *,
    settings: Settings,
    port: int,
    host: str,
    url: str | None,
) -> None:
    """Host the contest of this folder's compete.toml: uploads, a standing ladder and a final."""
    from compete.hosting.client import read_url
    from compete.hosting.contest import Contest
    from compete.web.hosting.server import HostServer

    server = HostServer(Contest(settings), address=host, port=port, url=url and read_url(url))
    say(f"Serving {server.url} until Ctrl-C.")
    with suppress(KeyboardInterrupt):
        server.serve_forever()
