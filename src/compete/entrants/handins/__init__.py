"""From whatever somebody handed in to a bot's folder. None of it is run."""
