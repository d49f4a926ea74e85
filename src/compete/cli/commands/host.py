"""`compete host`"""

from contextlib import suppress
from pathlib import Path

import click

from compete.cli import flags
from compete.cli.output import say
from compete.tournament.config import check_jobs, read_config


@click.command("host")
@flags.address_flags
@click.option(
    "--url", metavar="PUBLIC", help="The address that people use, if a proxy stands in front."
)
@flags.jobs_flag
@flags.scheduler_flag
@flags.bots_flag
@flags.db_flag
def command(
    *,
    port: int,
    host: str,
    url: str | None,
    jobs: int | None,
    scheduler: str | None,
    bots_dir: Path,
    db: Path,
) -> None:
    """Host the contest of this folder's compete.toml: uploads, a standing ladder and a final."""
    from compete.hosting.client import read_url
    from compete.hosting.contest import Contest
    from compete.web.hosting.server import HostServer

    config = read_config()
    server = HostServer(
        Contest(config=config, db=db, bots=bots_dir),
        host=host,
        port=port,
        url=url and read_url(url),
        jobs=jobs or check_jobs(config.jobs),
        scheduler=scheduler or config.scheduler,
    )
    say(f"Serving {server.url} until Ctrl-C.")
    with suppress(KeyboardInterrupt):
        server.serve_forever()
