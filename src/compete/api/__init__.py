"""The Python interface, for notebooks and tests. `compete` re-exports it."""
