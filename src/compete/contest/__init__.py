"""The people in a contest: their hand-ins, marks and feedback."""
