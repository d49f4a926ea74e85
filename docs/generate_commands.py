"""Write docs/commands.md from the commands themselves: python docs/generate_commands.py"""

from collections.abc import Iterator
from pathlib import Path

import click

from compete.cli import main

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """\
# Commands

<!-- Written by docs/generate_commands.py. Change a command's help, then run that. -->

Commands work in the current folder, on `bots/`, `compete.db` and `site/`. A `compete.toml` there
supplies [defaults for their flags](formats.md#competetoml).

- A `SPEC` names a bot as `[alias=]name[:key=value,...]`, such as `deep=alphabeta:depth=4`. The name
  may be a path, `builtin/random` for an installed bot that a dropped one hides, or `ada@1f2e3d4c`
  for a stored version.
- The exit status is 0 when the work was done, whatever the bots did, 2 for bad input, and 1 for any
  other failure. `compete check` also exits with 1 when its bot faults.
- `--json` prints one document on stdout, and all else on stderr. Later versions may add keys.
"""


def commands(context: click.Context) -> Iterator[click.Context]:
    """A command, then those under it."""
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if (command := group.get_command(context, name)) and not command.hidden:
                settings = command.context_settings
                yield from commands(click.Context(command, context, info_name=name, **settings))


def every_command() -> list[click.Context]:
    root = click.Context(main, info_name="compete", terminal_width=100, **main.context_settings)
    return list(commands(root))


def reference() -> str:
    contexts = every_command()
    lines = [INTRODUCTION, "| Command | What it does |", "|---|---|"]
    for context in contexts[1:]:
        name, summary = context.command_path, context.command.get_short_help_str(limit=200)
        lines.append(f"| [`{name}`](#{name.replace(' ', '-')}) | {summary} |")
    for context in contexts:
        lines += [f"\n## {context.command_path}\n", "```text", context.get_help(), "```"]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
