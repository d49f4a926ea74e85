"""`compete host`: the pages and routes of a contest that people upload to. See server.py."""
