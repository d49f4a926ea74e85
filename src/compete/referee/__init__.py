"""One match: the loop, the clock, the sandbox and the wire."""
