"""`compete serve`: the site's pages from the database, and a seat for people."""
