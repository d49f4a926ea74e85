"""Starting, watching and confining a process: Landlock for files, and seccomp for all else."""
