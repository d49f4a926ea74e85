"""Write docs/commands.md from the commands themselves: python docs/generate_commands.py"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from compete.cli import main

PAGE = Path(__file__).with_name("commands.md")
WIDTH = 100
INTRODUCTION = """\
# Commands

<!-- Written by docs/generate_commands.py. Change a command's help, then run that. -->

`compete --help` lists the commands, and `compete COMMAND --help` prints all the flags of one.
Commands work in the current folder, on `bots/`, `compete.db` and `site/`. A `compete.toml` there
supplies [defaults for their flags](formats.md#competetoml).

```text
{overview}
```

- A `SPEC` names a bot as `[alias=]name[:key=value,...]`, such as `deep=alphabeta:depth=4`. The name
  may be a path, `builtin/random` for an installed bot that a dropped one hides, or `ada@1f2e3d4c`
  for a stored version.
- The exit status is 0 when the work was done, whatever the bots did, 2 for bad input, and 1 for any
  other failure. `compete check` also exits with 1 when its bot faults.
- `--json` prints one document on stdout, and all else on stderr. Later versions may add keys.

## Shared flags

Each command below says which of these it takes.

```text
{shared}
```
"""
SHARED_BY = 3
"""A flag is described once, under "Shared flags", if this many commands give it the same help."""

Flag = tuple[str, str]
"""A flag's spelling and its help, as `--help` prints them."""


def commands(context: click.Context) -> Iterator[click.Context]:
    """A command, then those under it."""
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if (command := group.get_command(context, name)) and not command.hidden:
                settings = command.context_settings
                yield from commands(click.Context(command, context, info_name=name, **settings))


def every_command() -> list[click.Context]:
    root = click.Context(main, info_name="compete", terminal_width=WIDTH, **main.context_settings)
    return list(commands(root))


def flags_of(context: click.Context) -> list[Flag]:
    options = [each for each in context.command.params if isinstance(each, click.Option)]
    return [flag for each in options if (flag := each.get_help_record(context))]


def section(context: click.Context, *, shared: list[Flag]) -> str:
    """Give a command's help, with only the names of its shared flags."""
    flags, formatter = flags_of(context), context.make_formatter()
    context.command.format_usage(context, formatter)
    context.command.format_help_text(context, formatter)
    if own := [flag for flag in flags if flag not in shared]:
        with formatter.section("Options"):
            formatter.write_dl(own)
    text = f"## {context.command_path}\n\n```text\n{formatter.getvalue()}```\n"
    names = [f"`{flag[0].split()[0]}`" for flag in flags if flag in shared]
    return text + (f"\n[Shared flags](#shared-flags): {', '.join(names)}.\n" if names else "")


def reference() -> str:
    root, *contexts = every_command()
    uses = Counter(flag for context in contexts for flag in flags_of(context))
    shared = sorted(flag for flag, count in uses.items() if count >= SHARED_BY)
    formatter = root.make_formatter()
    formatter.write_dl(shared)
    opening = INTRODUCTION.format(overview=root.get_help(), shared=formatter.getvalue().rstrip())
    return "\n".join([opening, *(section(context, shared=shared) for context in contexts)])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
