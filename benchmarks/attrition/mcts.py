"""Does more search win more? `mcts` at 1, 100 and 1,000 iterations, against itself at 1."""

import argparse
from pathlib import Path

from benchmarks.attrition.scores import heading, play

INK, GRID, OURS, THEIRS = "#24292f", "#d8dee4", "#1f6fd0", "#d9822b"
TOP, BOTTOM, WIDTH = 50, 250, 290


def text(x, y, words, *, anchor="middle", fill=INK):
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{fill}">{words}</text>'


def panel(title, *, left, ticks, scores):
    """Axes whose ticks are labelled from 0 to the top, with one column for each score."""
    yield text(left + WIDTH / 2, 24, f'<tspan font-weight="bold">{title}</tspan>')
    for step, label in enumerate(ticks):
        y = height(step / (len(ticks) - 1))
        yield f'<path d="M{left} {y:.1f}h{WIDTH}" stroke="{GRID}"/>'
        yield text(left - 6, y + 4, label, anchor="end")
    for x, iterations in zip(columns(left, scores), scores, strict=True):
        yield text(x, BOTTOM + 18, f"{iterations:,}")
    yield text(left + WIDTH / 2, BOTTOM + 38, "Iterations a move, against 1")


def height(share):
    return BOTTOM - share * (BOTTOM - TOP)


def columns(left, scores):
    return [left + WIDTH * (place + 0.5) / len(scores) for place in range(len(scores))]


def score_panel(scores, *, left):
    ticks = [f"{percent}%" for percent in range(0, 101, 25)]
    yield from panel("Score, with its 95% range", left=left, ticks=ticks, scores=scores)
    for x, score in zip(columns(left, scores), scores.values(), strict=True):
        y, low, high = height(score.share), height(score.low), height(score.high)
        whisker = f"M{x - 5:.1f} {low:.1f}h10m-5 0V{high:.1f}m-5 0h10"
        yield f'<path d="{whisker}" fill="none" stroke="{OURS}" stroke-width="1.5"/>'
        yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{OURS}"/>'
        yield text(x, low + 16, f"{score.share:.1%}")


def troops_panel(scores, *, left):
    most = max(max(score.troops, score.enemy_troops) for score in scores.values())
    step = int(most // 200 + 1) * 50
    title = f'Mean troops left: <tspan fill="{OURS}">own</tspan>, <tspan fill="{THEIRS}">enemy'
    yield from panel(f"{title}</tspan>", left=left, ticks=range(0, 5 * step, step), scores=scores)
    for x, score in zip(columns(left, scores), scores.values(), strict=True):
        for shift, troops, fill in ((-32, score.troops, OURS), (2, score.enemy_troops, THEIRS)):
            y = height(troops / (4 * step))
            yield f'<path d="M{x + shift:.1f} {BOTTOM}V{y:.1f}h30V{BOTTOM}z" fill="{fill}"/>'
            yield text(x + shift + 15, y - 5, f"{troops:.0f}")


def plot(scores):
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 300" width="720" '
        'font-family="sans-serif" font-size="13">',
        "<title>Score and troops left at Attrition, by iterations of MCTS</title>",
        '<rect width="720" height="300" fill="#ffffff"/>',
        *score_panel(scores, left=55),
        *troops_panel(scores, left=415),
        "</svg>\n",
    ]
    return "\n".join(parts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, nargs="+", default=[1, 100, 1000])
    parser.add_argument("--matches", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--plot", type=Path, help="Write an SVG here.")
    args = parser.parse_args()
    print(heading("Iterations"))
    scores = {}
    for iterations in args.iterations:
        scores[iterations] = play(
            f"mcts:iterations={iterations}",
            "mcts:iterations=1",
            matches=args.matches,
            seed=args.seed,
            jobs=args.jobs,
            options={"armies": "1000,3000"},
        )
        print(scores[iterations].row(f"{iterations:,}"), flush=True)
    if args.plot:
        args.plot.write_text(plot(scores))


if __name__ == "__main__":
    main()
