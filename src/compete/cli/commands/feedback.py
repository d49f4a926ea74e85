"""`compete feedback`"""

from pathlib import Path

import click

from compete.classroom.downloads import System
from compete.cli import flags
from compete.cli.class_marks import class_marks
from compete.cli.output import progress_bar, say
from compete.platform.errors import InputError
from compete.platform.registry import Registry
from compete.platform.store import Reader
from compete.platform.text.words import counted
from compete.settings import Settings


@click.command("feedback")
@click.option(
    "--out",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="feedback",
    show_default=True,
    help="The folder for the pages.",
)
@click.option(
    "--zip",
    "archive",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the zip that Moodle takes for feedback files.",
)
@flags.settings(
    "game", "bots_dir", "db", helps={"game": "The game to mark. [default: the game last played]"}
)
@flags.pool_flag
def command(
    *,
    settings: Settings,
    folder: Path,
    archive: Path | None,
    pool_id: int | None,
) -> None:
    """Write a private page for each student: mark, place, faults, and losses to step through."""
    from compete.classroom.feedback import FeedbackPages, page_path, write_moodle_zip
    from compete.leaderboard.site.replays import rules_of

    if folder.resolve().is_relative_to(settings.out.resolve()):
        raise InputError(f"Feedback is private, and {folder} is in the site. Choose another --out.")
    with class_marks(settings, pool=pool_id) as (marked, store):
        from_moodle = any(mark.author.student.system is System.MOODLE for mark in marked.marks)
        if archive and not from_moodle:
            raise InputError("--zip is for hand-ins that were collected from Moodle's download.")
        rules = rules_of(marked.pool, Registry())
        pages = FeedbackPages(marked, Reader(store, public=True), rules)
        folder.mkdir(parents=True, exist_ok=True)
        with progress_bar("pages", total=len(marked.marks)) as advance:
            for mark in marked.marks:
                page_path(folder, mark).write_text(pages.page(mark), "utf-8", errors="replace")
                advance()
    say(f"Wrote {counted(len(marked.marks), 'page')} in {folder}. Send each to its student alone.")
    if archive:
        write_moodle_zip(archive, marked.marks, folder=folder)
        say(f'For Moodle\'s "Upload multiple feedback files in a zip": {archive}')
    elif from_moodle:
        say("To upload them all to Moodle at once, add: --zip feedback.zip")
