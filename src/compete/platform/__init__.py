"""Contracts, plugin hooks, records and storage: what every other package builds on."""
