"""The server behind `compete serve`."""
