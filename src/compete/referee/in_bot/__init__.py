"""What runs inside a Python bot's process, around the bot."""
