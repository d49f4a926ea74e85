"""The referee's half of the conversation with each kind of bot."""
