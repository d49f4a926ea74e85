"""Results that were played elsewhere."""
