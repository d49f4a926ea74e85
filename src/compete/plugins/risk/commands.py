"""`compete risk`: battle odds and map checking. Heavy libraries are imported only when used."""

import json
import time
from pathlib import Path

import click

from compete.platform.errors import InputError, require_extra
from compete.platform.text.terminal import escaped
from compete.platform.text.words import counted, show_seconds
from compete.platform.values import Json
from compete.plugins.risk.mapfile import load_board
from compete.plugins.risk.odds import MOST_ARMIES, conquest_odds

_MODEL_FOLDER = Path("risk-model")
_FEWEST_SIZES, _CHECKED_SIZE = 5, 100

_path = click.Path(path_type=Path)
_json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
_db_flag = click.option(
    "--db", type=_path, default="compete.db", show_default=True, help="The database."
)


def _report(document: Json, *, lines: list[str], as_json: bool) -> None:
    click.echo(json.dumps(document) if as_json else escaped("\n".join(lines)))


@click.group()
def risk() -> None:
    """Work out Risk's battle odds, and check its map files."""


# Without this, click would take a negative number for a flag.
@risk.command(context_settings={"ignore_unknown_options": True})
@click.argument("attackers", type=int)
@click.argument("defenders", type=int)
@click.option(
    "--model",
    "folder",
    type=_path,
    help=f"A trained model's folder. [default: {_MODEL_FOLDER} if there is one, else the built-in]",
)
@_json_flag
def odds(attackers: int, defenders: int, folder: Path | None, as_json: bool) -> None:
    """Print the chance of conquest: the exact figure, and the model's estimate.

    ATTACKERS are the armies that may fight, without the one that stays. Up to 1000 a side.
    """
    if not (1 <= attackers <= MOST_ARMIES and 1 <= defenders <= MOST_ARMIES):
        raise InputError(
            f"Attackers and defenders must be from 1 to {MOST_ARMIES}, "
            f"not {attackers} and {defenders}."
        )
    exact, estimate = conquest_odds(attackers, defenders), None
    lines = [f"{attackers} attacking {defenders}", f"exact  {exact:.6f}"]
    try:
        require_extra("xgboost", module="xgboost", needed_by="The battle model")
    except InputError as missing:
        click.echo(missing, err=True)
    else:
        from compete.plugins.risk.odds.model import BattleModel

        folder = folder or (_MODEL_FOLDER if _MODEL_FOLDER.is_dir() else None)
        model = BattleModel.load(folder) if folder else BattleModel.load()
        estimate = float(model.predict(attackers, defenders)[0])
        lines.append(f"model  {estimate:.6f}" + (f"  (from {folder})" if folder else ""))
    document = {"attackers": attackers, "defenders": defenders, "exact": exact, "model": estimate}
    _report(document, lines=lines, as_json=as_json)


@risk.command("map")
@click.argument("file")
@_json_flag
def check_map(file: str, as_json: bool) -> None:
    """Check a Conquest or Domination map file, or `classic`, and count what is in it."""
    board = load_board(file)
    counts = board.counts()
    sizes = [
        counted(counts["continents"], "continent"),
        counted(counts["territories"], "territory"),
        counted(counts["borders"], "border"),
    ]
    lines = [f"{file}: {', '.join(sizes)} ({counts['one_way']} one-way)."]
    for name, bonus, members in board.continents:
        lines.append(f"  {name}: {counted(len(members), 'territory')}, bonus {bonus}")
    _report(counts, lines=lines, as_json=as_json)


@risk.command()
@click.option(
    "--size",
    type=click.IntRange(_FEWEST_SIZES, _CHECKED_SIZE),
    default=30,
    show_default=True,
    help="The most armies a side.",
)
@click.option(
    "--battles",
    type=click.IntRange(10, 10_000_000),
    default=10_000,
    show_default=True,
    help="Battles for each count of attackers and defenders.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed for the dice.")
@_db_flag
@_json_flag
def simulate(size: int, battles: int, seed: int, db: Path, as_json: bool) -> None:
    """Fight battles of every size, and store the wins in the table risk_battles."""
    from compete.platform.store import Store, Writer
    from compete.plugins.risk.odds import simulation

    started = time.perf_counter()
    with Store(db, create=True) as store:
        tallies = list(simulation.simulate(size=size, battles=battles, seed=seed))
        Writer(store).replace_risk_battles(tallies)
    total, seconds = len(tallies) * battles, time.perf_counter() - started
    _report(
        {"battles": total, "size": size, "seconds": seconds, "db": str(db)},
        lines=[f"Fought {total:,} battles in {show_seconds(seconds)}. The counts are in {db}."],
        as_json=as_json,
    )


@risk.command()
@click.option(
    "--out", type=_path, default=_MODEL_FOLDER, show_default=True, help="The folder to write."
)
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed for cross-validation.")
@_db_flag
@_json_flag
def train(out: Path, seed: int, db: Path, as_json: bool) -> None:
    """Tune and fit the XGBoost model on the simulated battles, and measure its error."""
    require_extra("xgboost", module="xgboost", needed_by="compete risk train")
    from compete.platform.store import Reader, Store
    from compete.plugins.risk.odds import model, simulation

    with Store(db) as store:
        tallies = [simulation.Tally(*row) for row in Reader(store).risk_battles()]
    if len(tallies) < _FEWEST_SIZES**2:
        raise InputError(f"{db} holds no simulation to learn from. Run: compete risk simulate")
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Choose a folder with --out.")
    trained = model.train(tallies, seed=seed)
    trained.save(out)
    size = max(tally.attackers for tally in tallies)
    seen, wide = (model.error_against_exact(trained.model, size=n) for n in (size, _CHECKED_SIZE))
    document = {
        "out": str(out),
        "hyperparameters": trained.hyperparameters,
        "held_out_error": trained.held_out_error,
        "size": size,
        "max_error": seen["max"],
        "mean_error": seen["mean"],
        "max_error_to_100": wide["max"],
        "mean_error_to_100": wide["mean"],
    }
    lines = [
        "Chose " + ", ".join(f"{key}={value}" for key, value in trained.hyperparameters.items()),
        f"Held-out error against the simulation: {trained.held_out_error:.4f} (root mean square)",
        *(
            f"Error against the exact odds, up to {n} a side: "
            f"{error['max']:.4f} at most, {error['mean']:.4f} on average"
            for n, error in ((size, seen), (_CHECKED_SIZE, wide))
        ),
        f"Saved the model and its hyperparameters in {out}.",
    ]
    _report(document, lines=lines, as_json=as_json)
