"""Writing a match of Go as SGF, version 4."""

from string import ascii_lowercase

from compete.platform.records import Fault, Match
from compete.platform.text.terminal import escaped
from compete.platform.text.words import exact_seconds
from compete.plugins.openspiel.games import game
from compete.plugins.openspiel.go_score import Goban


def write_sgf(match: Match) -> str:
    """Write one game tree. A file may hold several."""
    state = game("go")(**match.pool.options).start(match.setup).pyspiel
    board, (black, white), pool = Goban.of(state), match.seats, match.pool
    nodes = []
    for played in match.log:
        state.apply_action(played.move)
        nodes.append(f";{'BW'[played.seat]}[{_point(played.move, board.size)}]")
    root = {"FF": 4, "GM": 1, "CA": "UTF-8", "SZ": board.size, "RU": "Chinese"}
    root |= {"KM": f"{board.komi:g}", "PB": black.label, "PW": white.label}
    root |= {
        "DT": match.played_at[:10],
        "RE": _result(match, Goban.of(state)),
        "HA": board.handicap,
    }
    if pool.keeps_time:
        root |= {"TM": f"{pool.bank:g}", "OT": f"{pool.move_time:g} fischer"}
    elif pool.move_time:
        root |= {"TM": f"{pool.bank:g}", "OT": f"{exact_seconds(pool.move_time)} delay"}
    root["GC"] = match.reason or match.adjudication
    head = "".join(f"{key}[{_text(value)}]" for key, value in root.items() if value)
    if stones := board.stones(0):
        head += "AB" + "".join(f"[{_point(stone, board.size)}]" for stone in stones)
    rows = ("".join(nodes[start : start + 12]) for start in range(0, len(nodes), 12))
    return "\n".join([f"(;{head}", *rows]) + ")\n"


def _point(move: int, size: int) -> str:
    """SGF counts rows from the top, and writes a pass as nothing."""
    row, column = divmod(move, size)
    return ascii_lowercase[column] + ascii_lowercase[size - 1 - row] if row < size else ""


def _result(match: Match, final: Goban) -> str:
    ranks = [seat.rank for seat in match.seats]
    if ranks not in ([1, 2], [2, 1]):
        return "0" if ranks == [1, 1] else "Void"
    winner = ranks.index(1)
    if (loser := match.seats[1 - winner]).forfeit_ply:
        how = {None: "R", Fault.TIMEOUT: "T"}.get(loser.fault, "F")
    else:
        how = "" if match.adjudication else f"{final.margin(winner):g}"
    return f"{'BW'[winner]}+{how}"


def _text(value: object) -> str:
    return escaped(str(value)).replace("\\", "\\\\").replace("]", "\\]")
