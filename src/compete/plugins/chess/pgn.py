"""Writing a match as PGN, with the tags and comments that engine testers' tools read."""

import re
from collections.abc import Iterator

import chess

from compete.platform.records import Fault, Match
from compete.platform.text.terminal import escaped
from compete.plugins.chess.position import Position, ending_in_words
from compete.plugins.chess.rules import Chess

_RESULTS = {(1, 2): "1-0", (2, 1): "0-1", (1, 1): "1/2-1/2"}
_FAULTS = {
    Fault.TIMEOUT: ("time forfeit", "runs out of time"),
    Fault.ILLEGAL_MOVE: ("rules infraction", "makes an illegal move"),
    Fault.PROTOCOL: ("rules infraction", "breaks the protocol"),
    Fault.CRASH: ("abandoned", "crashes"),
    Fault.MEMORY: ("abandoned", "runs out of memory"),
    None: ("normal", "resigns"),
}
"""For each way to forfeit, the standard's word for that termination, and what the side did."""
_EVALUATION = re.compile(r"[+-]?(M\d+|\d+\.\d+)/\d+")
_WIDTH = 79


def write_pgn(match: Match, game: Chess) -> str:
    """Write one game, with the blank line that sets it apart from the next."""
    fen, book = match.setup["fen"], match.setup["moves"]
    position = game.start({"fen": fen, "moves": []})
    board, words = position.board, []
    moves = [*book, *(played.move for played in match.log)]
    for move, comment in zip(moves, ["book"] * len(book) + [*_comments(match)], strict=True):
        dots = "." if board.turn else "..."
        words += [f"{board.fullmove_number}{dots} {position.format_move(move)}", f"{{{comment}}}"]
        position.apply(move)
    white, black = match.seats
    result = _RESULTS.get((white.rank or 0, black.rank or 0), "*")
    termination, reason = _termination(match, position)
    tags = {
        "Event": f"compete run {match.run}" if match.run else "compete",
        "Site": "?",
        "Date": match.played_at[:10].replace("-", ".") or "????.??.??",
        "Round": str(match.rotation + 1),
        "White": white.label,
        "Black": black.label,
        "Result": result,
        **({"Variant": "Chess960"} if game.chess960 else {}),
        **({"SetUp": "1", "FEN": fen} if game.chess960 or fen != chess.STARTING_FEN else {}),
        "TimeControl": _time_control(match),
        "PlyCount": str(len(moves)),
        "Termination": termination,
    }
    lines = [f'[{name} "{_tag_text(value)}"]' for name, value in tags.items()]
    return "\n".join([*lines, "", *_wrapped([*words, f"{{{reason}}}", result]), "\n"])


def _comments(match: Match) -> Iterator[str]:
    """Give each move's score, depth and time, as in `+0.31/12 0.250s`."""
    for played in match.log:
        note = match.notes.get(played.seat, {}).get(played.ply, {})
        evaluation = f"{note.get('score')}/{note.get('depth', 0)}"
        is_sound = _EVALUATION.fullmatch(evaluation)  # Any bot may write any note.
        yield f"{evaluation} {played.seconds:.3f}s" if is_sound else f"{played.seconds:.3f}s"


def _termination(match: Match, position: Position) -> tuple[str, str]:
    """Give the tag's value, and the reason in words."""
    if match.status == "void":
        return "unterminated", "Void"
    sides = list(zip(Chess.sides, match.seats, strict=True))
    for side, seat in sides:
        if seat.forfeit_ply:
            termination, deed = _FAULTS[seat.fault]
            return termination, f"{side} {deed}" + ", but cannot be mated" * (seat.rank == 1)
    if match.adjudication:
        winner = [side for side, seat in sides if seat.rank == 1]
        result = f"{winner[0]} wins" if len(winner) == 1 else "Draw"
        return "adjudication", f"{result} by adjudication"
    return "normal", ending_in_words(position.board, position.ending())


def _time_control(match: Match) -> str:
    pool = match.pool
    if pool.keeps_time:
        return f"{pool.bank:g}+{pool.move_time:g}"
    return f"1/{pool.move_time:g}" if pool.move_time else "-"


def _tag_text(value: str) -> str:
    """Replace the two characters that PGN escapes, since Ordo and others do not read escapes."""
    return escaped(value).replace('"', "'").replace("\\", "/").replace("\n", " ")


def _wrapped(words: list[str]) -> list[str]:
    """Fill lines, and break no comment: tools search them line by line."""
    lines = [words[0]]
    for word in words[1:]:
        if len(lines[-1]) + len(word) < _WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
