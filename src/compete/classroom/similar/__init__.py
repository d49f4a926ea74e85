"""`compete similar`: entries' source, its fingerprints, their comparison, and the page."""
