"""From a name or a file to a bot that may play. `admit.py` is the entrance."""
