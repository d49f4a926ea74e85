"""Built-in bots for `attrition`."""
