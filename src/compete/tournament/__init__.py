"""Many matches: `plan.py` decides them, and `run.py` plays and stores them."""
