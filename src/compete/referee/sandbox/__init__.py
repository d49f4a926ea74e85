"""Confining a process on Linux: Landlock for files, seccomp for all else, and a tmpfs."""
