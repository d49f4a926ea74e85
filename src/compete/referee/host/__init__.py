"""The far side of the pipes: the template process, and each bot's process forked from it."""
