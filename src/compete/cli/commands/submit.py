"""`compete submit`"""

from contextlib import suppress
from pathlib import Path

import click

from compete.cli import flags
from compete.cli.output import print_json, quoted, say
from compete.platform.errors import CompeteError, InputError
from compete.platform.text.words import moment, show_bytes


@click.command("submit")
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--to", "url", required=True, metavar="URL", help="The contest's address, or your own link."
)
@click.option(
    "--token", envvar="COMPETE_TOKEN", show_envvar=True, help="The last part of your link."
)
@flags.json_flag
def command(*, file: Path, url: str, token: str | None, as_json: bool) -> None:
    """Upload a bot's file, folder or archive to a hosted contest, and wait for the verdict.

    The exit status is 0 if it is accepted, and 1 if not.
    """
    from compete.hosting.client import Client

    url, _, in_link = url.partition("/signin/")
    if not (token := (in_link or token or "").strip().rpartition("/signin/")[2]):
        raise InputError("Give your token with --token or COMPETE_TOKEN. It ends your link.")
    client = Client(url, token)
    try:
        submission = client.upload(file)
        say(f"Uploaded as submission {submission}. Waiting for its check.", err=True)
        verdict = client.verdict(submission)
    finally:  # An announcement may explain a refusal.
        with suppress(CompeteError):
            for each in client.new_announcements(Path(click.get_app_dir("compete"), "announced")):
                say(f"Announced at {moment(each.at)} UTC:\n{quoted(each.text)}", err=as_json)
    if as_json:
        print_json(verdict)
    else:
        for line in verdict.report:
            say(line)
        accepted = f"Accepted. {verdict.bot} now plays as version {(verdict.version or '')[:8]}."
        say(f"Rejected. {verdict.problem}" if verdict.problem else accepted)
        if verdict.storage_left is not None:
            say(f"You have {show_bytes(verdict.storage_left)} of storage left.", err=True)
    if verdict.status != "accepted":
        raise click.exceptions.Exit(1)
