"""`compete host`: the pages and routes of a contest that people upload to.

server.py       starts and stops everything
access.py       who is asking, and signing in
site.py         the public pages, from results that are rated in the background
api.py          the public JSON
uploads.py      receiving an upload
participant.py  a participant's page and requests
organiser.py    the organiser's page and requests
playing.py      serve's play pages, behind a sign-in and a quota
"""
