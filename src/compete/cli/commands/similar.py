"""`compete similar`"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from compete.cli import flags
from compete.cli.output import print_json, print_table, progress_bar, say
from compete.entrants.environment import Environment
from compete.platform.errors import InputError, require_extra
from compete.platform.store import Store
from compete.platform.text.words import counted, percent
from compete.settings import Settings

if TYPE_CHECKING:
    from compete.classroom.similar.comparison import Comparison, Pair


@click.command("similar")
@click.option(
    "--starter",
    "starters",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A file, folder or zip of code that anybody may use. May be repeated.",
)
@click.option(
    "--out",
    "page",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    help="Also write a private page, with each pair side by side.",
)
@click.option(
    "--top", type=flags.FROM_ONE, default=50, show_default=True, help="The most pairs to list."
)
@flags.settings("bots_dir", "db")
@flags.json_flag
def command(
    *,
    settings: Settings,
    starters: tuple[Path, ...],
    page: Path | None,
    top: int,
    as_json: bool,
) -> None:
    """List the pairs of entries whose source is most alike.

    It sees through renaming, comments, layout and reordering, and runs nobody's code.
    """
    require_extra("similar", module="copydetect", needed_by="compete similar")
    from compete.classroom.similar.comparison import Comparison
    from compete.classroom.similar.page import write_page
    from compete.classroom.similar.sources import read_entries, read_starters

    for shared in (settings.out, settings.bots_dir):
        if page and page.resolve().is_relative_to(shared.resolve()):
            raise InputError(
                f"The page is private, and {page} is in {shared}. Choose another --out."
            )
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"--out takes a file that ends in .html, such as similar.html, not {page}."
        )
    flags.require_named_folder(settings.bots_dir)
    with Environment.of(settings) as environment, Store(settings.db) as store:
        starter = read_starters(starters, environment.registry, game=settings.game or None)
        with store.read_transaction():
            works = read_entries(environment, store)
    if not works:
        raise InputError(
            f"There are no entries in {settings.bots_dir} or in {settings.db}. Collect some first."
        )
    with progress_bar("entries", total=len(works)) as advance:
        comparison = Comparison(works, starter, advance=advance)
    found = comparison.pairs(top + 1)
    pairs, notes = found[:top], list(_notes(comparison, found, top=top))
    if page:
        write_page(page, comparison, pairs, notes=notes)
    if as_json:
        print_json(
            {
                "pairs": [{"bots": [*pair.bots], "share": round(pair.share, 4)} for pair in pairs],
                "next_share": round(found[top].share, 4) if found[top:] else None,
                "not_compared": {work.bot: work.problem for work in works if work.problem},
                "libraries": {work.bot: work.libraries for work in works if work.libraries},
                "unread": {work.bot: work.unread for work in works if work.unread},
            }
        )
        return
    if pairs:
        print_table([">Share", "Bot", "Bot"], ([percent(p.share), *p.bots] for p in pairs))
        say()
    say("\n".join(notes))
    if page:
        say(f"Wrote {page}. It holds the entries' source, so keep it private.")
    elif pairs:
        say("To read the pairs side by side, add: --out similar.html")


def _notes(comparison: "Comparison", found: Sequence["Pair"], *, top: int) -> Iterator[str]:
    works = comparison.works
    compared = sum(not work.problem for work in works)
    yield f"Compared {compared:,} of {counted(len(works), 'bot')}." + (
        "" if found or compared < 2 else " No pair shares a passage."
    )
    if found:
        yield (
            "A share is how much of one bot's own code is also in the other. It measures "
            "resemblance, and cannot tell why: read both before you conclude anything."
        )
    if found[top:]:
        yield f"The next pair has {percent(found[top].share)}. To list more, raise --top."
    if comparison.has_common_code:
        yield "Code that more than half of the bots have was left out, as starter code is."
    if libraries := [f"{w.bot} ({_first_of(w.libraries)})" for w in works if w.libraries]:
        yield f"Taken for libraries or build output, and not for own code: {', '.join(libraries)}."
    for work in works:
        if work.problem:
            yield f"Not compared: {work.bot}, as {work.problem.rstrip('.')}."
        if work.unread and work.files:
            reason = next(iter(work.unread.values()))
            yield f"Not read: {_first_of([*work.unread])} of {work.bot}, as {reason}."


def _first_of(paths: Sequence[str]) -> str:
    return paths[0] + (f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else "")
