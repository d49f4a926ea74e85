"""Whether one bot is better than another, by a sequential test."""
