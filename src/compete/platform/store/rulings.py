"""The organiser's rulings: withdrawing a bot, voiding matches, and undoing either.

Each is one more row of the table `rulings`, so nothing is deleted.
"""

from collections.abc import Iterable
from unicodedata import normalize

from compete.platform.errors import InputError, unknown
from compete.platform.records import Cause, base_name
from compete.platform.store.connection import Store
from compete.platform.store.reading import MatchFilter, Reader
from compete.platform.store.results import pack_all
from compete.platform.store.writing import now
from compete.platform.text.terminal import escaped
from compete.platform.values import json_text

LONGEST_REASON = 500

_LISTED = "IN (SELECT value FROM json_each(:matches))"


def withdraw(store: Store, bot: str, *, reason: str = "", unplayed: Iterable[str] = ()) -> None:
    """Take every version of a bot out of the standings and later runs. Its matches are kept.

    It must be stored, or be among the `unplayed` names.
    """
    bot, reason = normalize("NFC", bot), _one_line(reason)
    with store.transaction():
        entrants = [version.entrant for version in Reader(store).versions()]
        names = {name for e in entrants for name in (e.name, base_name(e.name, e.version))}
        if bot not in (names := names.union(unplayed)):
            raise unknown("bot", bot, names)
        _record(store, "withdraw", bot=bot, reason=reason)


def reinstate(store: Store, bot: str) -> None:
    """Undo a bot's withdrawal."""
    bot = normalize("NFC", bot)
    with store.transaction():
        if bot not in (withdrawn := Reader(store).withdrawn()):
            others = f" These are: {', '.join(withdrawn)}." if withdrawn else ""
            raise InputError(f"{bot} is not withdrawn.{others}")
        _record(store, "reinstate", bot=bot)


def void(
    store: Store, *, match: int | None = None, run: int | None = None, reason: str
) -> list[int]:
    """Void a match, or a run's finished matches, and give their ids."""
    if not (reason := _one_line(reason)):
        raise InputError("Say why with --reason. It is shown on the site.")
    with store.transaction():
        subject = _require_subject(store, match=match, run=run)
        matches = list(Reader(store).ids(MatchFilter(id=match, run=run, status="finished")))
        if not matches:
            raise InputError(f"Nothing of {subject} is left to void.")
        ruling = _record(store, "void", match_id=match, run_id=run, reason=reason)
        values = {"matches": json_text(matches), "ruling": ruling, "reason": reason}
        for statement in (
            "INSERT INTO voids SELECT :ruling, value, NULL FROM json_each(:matches)",
            f"UPDATE seats SET voided_rank = rank, rank = NULL WHERE match_id {_LISTED}",
            f"UPDATE matches SET status = 'void', cause = '{Cause.ORGANISER}', reason = :reason"
            f" WHERE id {_LISTED}",
        ):
            store.db.execute(statement, values)
        pack_all(store.db.conn)
    return matches


def restore(store: Store, *, match: int | None = None, run: int | None = None) -> list[int]:
    """Undo the organiser's voiding of a match or a run, and give the ids of those restored.

    Voiding a run is undone first. A second undo restores its matches that were voided singly.
    """
    with store.transaction():
        subject = _require_subject(store, match=match, run=run)
        voided = store.db.execute(
            "SELECT m.id, rulings.run_id FROM voids JOIN rulings ON rulings.id = ruling_id"
            " JOIN matches m ON m.id = voids.match_id"
            " WHERE undone_by IS NULL AND (m.id = ? OR m.run_id = ?) ORDER BY 1",
            [match, run],
        ).fetchall()
        matches = [id_ for id_, with_run in voided if with_run] or [id_ for id_, _ in voided]
        if not matches:
            raise InputError(
                f"The organiser has voided nothing of {subject}. "
                "What the machine or the rules voided has no result to restore."
            )
        ruling = _record(store, "restore", match_id=match, run_id=run)
        for statement in (
            f"UPDATE voids SET undone_by = :ruling WHERE undone_by IS NULL AND match_id {_LISTED}",
            f"UPDATE seats SET rank = voided_rank, voided_rank = NULL WHERE match_id {_LISTED}",
            f"UPDATE matches SET status = 'finished', cause = NULL, reason = '' WHERE id {_LISTED}",
        ):
            store.db.execute(statement, {"matches": json_text(matches), "ruling": ruling})
        pack_all(store.db.conn)
    return matches


def _require_subject(store: Store, *, match: int | None, run: int | None) -> str:
    """The match or the run, in words. Raises InputError unless just one is named, and exists."""
    if (match is None) == (run is None):
        raise InputError("Name either a match with --match ID, or a run with --run ID.")
    if match is not None:
        if not Reader(store).count(MatchFilter(id=match)):
            raise InputError(f"There is no match {match}. List them with: compete matches")
        return f"match {match}"
    if run not in (runs := [each.id for each in Reader(store).runs()]):
        latest = f" The latest is {runs[0]}." if runs else ""
        raise InputError(f"There is no run {run}.{latest}")
    return f"run {run}"


def _one_line(reason: str) -> str:
    if len(reason) > LONGEST_REASON:
        raise InputError(f"A reason may have {LONGEST_REASON} characters, not {len(reason):,}.")
    return escaped(" ".join(reason.split())).encode(errors="replace").decode()


def _record(store: Store, action: str, *, reason: str = "", **subject: object) -> int:
    return store.insert("rulings", action=action, reason=reason, made_at=now(), **subject)
