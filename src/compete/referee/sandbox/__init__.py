"""Starting, watching and confining a bot's process.

interface.py  what the referee sees: Sandbox, Process and Pipes
system.py     chooses a back end, and holds what else differs between systems
linux.py      forks from a template, under Landlock for files and seccomp for all else
portable.py   spawns and watches a process, and confines nothing; with groups.py and spawned.py
"""
