"""Who may see what the bots of a match wrote."""

from msgspec.structs import replace

from compete.platform.errors import InputError
from compete.platform.records import Cause, Match, Seat, base_name


def redacted(match: Match, *, owner: str | None = None) -> Match:
    """A match as the public may see it or, given a bot's name, as that bot's author may.

    What any other bot wrote is taken out: its output, its words in the reason for a forfeit and,
    unless they are public, its notes.
    """
    seats = [
        seat if _is_owned_by(seat, owner) else replace(seat, detail=seat.public_detail, output="")
        for seat in match.seats
    ]
    # An exception from the rules may quote the move that caused it.
    reason = "The rules failed." if match.cause is Cause.RULES else match.reason
    notes = {
        seat: notes
        for seat, notes in match.notes.items()
        if seat in match.public_notes or seats[seat] is match.seats[seat]
    }
    return replace(match, seats=seats, notes=notes, reason=reason)


def _is_owned_by(seat: Seat, owner: str | None) -> bool:
    return owner is not None and owner in (seat.bot, seat.label, base_name(seat.bot, seat.version))


def for_author(match: Match, bot: str) -> Match:
    """A match as one of its bots' authors may see it. Raises InputError if it had no seat."""
    if not any(_is_owned_by(seat, bot) for seat in match.seats):
        seated = ", ".join(seat.label for seat in match.seats)
        raise InputError(f"{bot} did not play in match {match.id}. These did: {seated}.")
    return redacted(match, owner=bot)
