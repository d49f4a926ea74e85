"""Many matches: entrants, schedules and the workers that play them."""
