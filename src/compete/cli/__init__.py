"""The command line: thin click commands over the other packages."""

from compete.cli.group import main

__all__ = ["main"]
