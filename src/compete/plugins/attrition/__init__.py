"""The game `attrition`."""
