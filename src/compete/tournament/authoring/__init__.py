"""Tools for a bot's author: trying a bot before a contest, and reliving a move after one."""
