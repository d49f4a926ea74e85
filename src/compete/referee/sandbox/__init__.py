"""Starting, watching and confining a bot's process.

interface.py  what the referee sees: Sandbox, Process and Pipes
system.py     chooses a back end, and holds what else differs between systems
linux/        forks from a template, and confines
portable/     spawns and watches a process, and confines nothing
"""
