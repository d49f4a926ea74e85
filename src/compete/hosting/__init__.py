"""A hosted contest: participants, their uploads, the ladder and the final."""
