"""The HTML site: standings, a page for each bot, and replays."""

from compete.leaderboard.site.publishing import write_site
from compete.leaderboard.site.replays import replay_page

__all__ = ["replay_page", "write_site"]
