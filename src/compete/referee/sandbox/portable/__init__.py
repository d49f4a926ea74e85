"""The back end for any system: a spawned process, which is watched but not confined."""
