"""Matches that people play or watch in the browser."""
