"""The back end for Linux: a fork of a template, confined by Landlock and seccomp."""
