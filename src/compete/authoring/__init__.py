"""Tools for a bot's author: `new`, `check` and `debug`."""
