"""A class's contest: from the course system's download to marks and feedback."""
