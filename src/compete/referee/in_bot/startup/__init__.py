"""A folder for the import path of a program that is written in Python."""
