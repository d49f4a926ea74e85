import csv
import json
import math
import tracemalloc
from contextlib import contextmanager
from functools import partial
from itertools import chain
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from results import POOL, by_bot, duel, rated, series, stored, table

import compete
from compete.leaderboard.imports.importing import import_results
from compete.leaderboard.ratings import spool
from compete.leaderboard.reports import standings_json
from compete.leaderboard.rows import Score
from compete.leaderboard.standings import standings
from compete.leaderboard.wording import remarks
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import Entrant
from compete.platform.registry import Registry
from compete.platform.store import Reader, Store, rulings, writing
from compete.platform.store import results as results_module

FIELD = [
    *series("ash", "birch", wins=7, losses=3, draws=2),
    *series("birch", "cedar", wins=6, losses=4, draws=1),
    *series("ash", "cedar", wins=9, losses=2),
]
FOUR = replace(POOL, seats=4)
OLD, NEW = "0123abcd" * 2, "fedc9876" * 2


def test_with_no_prior_ratings_are_within_a_tenth_of_ordos(reference_data):
    expected = json.loads((reference_data / "ratings/expected.json").read_text())["bradley_terry"]
    _, *rows = csv.reader((reference_data / "ratings/results_six.csv").read_text().splitlines())
    found = rated([duel(first, second, float(score)) for first, second, score in rows], prior=0)
    elos = {rating.bot: rating.elo - 1500 for rating in found.ratings}
    assert elos == pytest.approx(expected["with_seat_term"], abs=0.1)
    assert found.first_seat.elo == pytest.approx(expected["first_seat_advantage"], abs=0.1)


def test_a_gap_and_the_first_seats_advantage_follow_the_elo_curve():
    as_first = [duel("a", "b", score) for score in [1] * 9 + [0]]
    as_second = [duel("b", "a", score) for score in (1, 0)]
    found = rated(as_first + as_second, prior=0)
    half = 400 * math.log10(9) / 2
    assert [r.elo for r in found.ratings] == pytest.approx([1500 + half / 2, 1500 - half / 2], 1e-5)
    assert found.first_seat.elo == pytest.approx(half, abs=0.01)


def test_the_order_of_matches_never_matters():
    shuffled = Random(1).sample(FIELD, len(FIELD))
    assert standings_json(rated(shuffled)) == standings_json(rated(FIELD))


def test_more_matches_narrow_the_interval_and_raise_the_chance_of_being_better():
    few, many = (rated(series("a", "b", wins=6 * n, losses=4 * n)).ratings for n in (1, 16))
    assert (many[0].high - many[0].low) * 3.5 < few[0].high - few[0].low
    assert 0.6 < few[0].better_than_next < 0.8
    assert many[0].better_than_next > 0.99
    assert many[1].better_than_next is None


def test_matches_that_share_a_setup_and_its_result_count_as_one_sample():
    matches = series("a", "b", wins=240, losses=160)
    apart, paired = (rated(matches, rotation=size).ratings[0] for size in (1, 2))
    assert (paired.high - paired.low) / (apart.high - apart.low) == pytest.approx(2**0.5, abs=0.03)


def test_pairs_that_are_always_split_do_not_pass_for_certainty():
    first_always_wins = [duel("a", "b", 1), duel("b", "a", 1)] * 3
    for prior in (0, 2):
        found = rated(first_always_wins, rotation=2, prior=prior)
        assert [rating.elo for rating in found.ratings] == [1500, 1500]
        assert found.ratings[0].high > 1550
        assert 200 < found.first_seat.elo < 1000


@pytest.mark.parametrize("prior", [0, 2])
def test_perfect_scores_are_marked_and_finite(prior):
    matches = [*FIELD, *series("top", "ash", wins=10), *series("cedar", "dud", wins=10)]
    ratings = rated(matches, prior=prior).ratings
    assert [rating.perfect for rating in ratings] == ["won", None, None, None, "lost"]
    assert all(0 < rating.low < rating.elo < rating.high < 3000 for rating in ratings)


def test_with_no_prior_a_perfect_bot_leaves_the_gaps_between_the_others_alone():
    sweep = [match for bot in ("ash", "cedar") for match in series("top", bot, wins=6)]
    before, after = by_bot(rated(FIELD, prior=0)), by_bot(rated(FIELD + sweep, prior=0))
    gap = before["ash"].elo - before["cedar"].elo
    assert after["ash"].elo - after["cedar"].elo == pytest.approx(gap, abs=0.05)


def test_a_bot_that_always_sat_first_is_not_robbed_by_the_seat_term():
    found = rated([duel("a", "b", score) for score in (1, 1, 1, 0)], prior=0)
    assert found.first_seat is None
    assert found.ratings[0].elo - found.ratings[1].elo == pytest.approx(190.85, abs=0.02)


def test_groups_that_never_met_are_shown_apart():
    found = rated([*series("x", "y", wins=9, losses=1), *FIELD])
    assert [[r.bot for r in group] for group in found.groups] == [
        ["ash", "birch", "cedar"],
        ["x", "y"],
    ]
    assert [rating.rank for rating in found.ratings] == [1, 2, 3, 1, 2]
    assert found.ratings[2].better_than_next is None
    assert sum(rating.elo for rating in found.groups[1]) == pytest.approx(3000)
    assert any("never met" in remark for remark in remarks(found))


def test_void_and_unrated_matches_count_for_nothing():
    void = table(["cedar", "ghost"], [None, None], status="void")
    mixed = [*FIELD[:5], void, duel("cedar", "ash/2", 1, rated=False), *FIELD[5:]]
    assert standings_json(rated(mixed)) == standings_json(rated(FIELD))
    assert rated([void]).ratings == ()


def test_pools_are_never_mixed():
    other = duel("cedar", "ash", 1, pool=replace(POOL, options={"size": 9}))
    with stored([*FIELD[:5], other, other, *FIELD[5:]]) as store:
        latest, earlier = (standings(store, pool) for pool in Reader(store).pools())
    assert standings_json(latest) == standings_json(rated(FIELD))
    assert [(r.bot, r.matches) for r in earlier.ratings] == [("cedar", 2), ("ash", 2)]


def test_an_edited_bot_is_a_new_version_with_its_own_rating():
    found = by_bot(rated([*series("b", f"a/{OLD}", wins=4), *series(f"a/{NEW}", "b", wins=4)]))
    assert list(found) == ["a", "b", "a@0123abcd"]
    assert (found["a"].version, found["a"].latest) == (NEW, True)
    assert (found["a@0123abcd"].name, found["a@0123abcd"].latest) == ("a", False)


def test_an_old_version_entered_again_adds_to_its_own_history():
    matches = [duel(f"a/{OLD}", "b", 1), duel(f"a/{NEW}", "b", 1)]
    found = by_bot(rated([*matches, duel(f"a@0123abcd/{OLD}", "b", 0)]))
    assert {bot: rating.matches for bot, rating in found.items()} == {
        "a": 1,
        "a@0123abcd": 2,
        "b": 3,
    }


def test_a_table_of_many_counts_as_its_pairs_and_as_one_match():
    found = rated([table("abcd", [1, 2, 2, 4], pool=FOUR), table("bacd", [1, 1, 3, 4], pool=FOUR)])
    records = [(r.bot, r.matches, r.wins, r.draws, r.losses) for r in found.ratings]
    assert records == [("a", 2, 1, 1, 0), ("b", 2, 0, 1, 1), ("c", 2, 0, 0, 2), ("d", 2, 0, 0, 2)]
    assert found.head_to_head["b"] == {"a": (0, 1, 1), "c": (1, 1, 0), "d": (2, 0, 0)}


def test_a_match_that_a_third_seat_ended_by_forfeiting_is_no_draw_between_the_others():
    cut_short = table("abcd", [1, 1, 1, 4], pool=FOUR)
    cut_short = replace(
        cut_short, seats=[*cut_short.seats[:3], replace(cut_short.seats[3], forfeit_ply=1)]
    )
    found = rated([table("abcd", [1, 2, 2, 4], pool=FOUR), *[cut_short] * 9])
    assert found.head_to_head["b"] == {"a": (0, 0, 1), "c": (0, 1, 0), "d": (10, 0, 0)}


def test_the_bots_met_most_come_in_the_order_of_the_standings():
    matches = series("b", "a", wins=1) + series("c", "a", wins=1, losses=1)
    found = rated(matches + series("a", "d", wins=3) + series("e", "d", wins=1))
    scores, met = found.most_met("a", 2)
    assert (list(scores.items()), met) == ([("c", (1, 0, 1)), ("d", (3, 0, 0))], 3)


def test_one_bot_may_hold_several_seats():
    found = rated([table("abbb", [3, 1, 1, 4], pool=FOUR), table("cccc", [1, 2, 3, 4], pool=FOUR)])
    assert [(r.bot, r.matches, r.wins) for r in found.ratings] == [("b", 1, 1), ("a", 1, 0)]
    assert found.head_to_head["a"] == {"b": Score(wins=1, draws=0, losses=2)}


@pytest.mark.parametrize("prior", [-1, math.nan, math.inf])
def test_a_senseless_prior_is_refused(prior):
    with pytest.raises(InputError, match="prior must be"):
        compete.ratings("made-up", prior=prior)


@pytest.mark.parametrize(
    "damage", ["DELETE FROM seats", "UPDATE seats SET rank = NULL", "UPDATE seats SET bot_id = 99"]
)
def test_a_damaged_match_is_named_and_not_rated(damage):
    with stored(FIELD) as store:
        store.db.execute(f"{damage} WHERE match_id = 7 AND seat = 1")
        with pytest.raises(CompeteError, match="Match 7 is damaged"):
            standings(store, Reader(store).pools()[0])


REGISTRY = Registry()
DUELS = st.tuples(st.permutations("abcde"), st.sampled_from([0, 0.5, 1, 1]), st.integers(1, 9))


@given(st.lists(DUELS, min_size=1, max_size=8), st.sampled_from([0, 1e-12, 0.1, 2, 1000]))
def test_any_results_give_finite_ratings_around_1500(duels, prior):
    matches = [duel(*bots[:2], score) for bots, score, times in duels for _ in range(times)]
    found = rated(matches, prior=prior, registry=REGISTRY)
    json.dumps(standings_json(found), allow_nan=False)
    for group in found.groups:
        elos = [rating.elo for rating in group]
        assert elos == sorted(elos, reverse=True)
        assert sum(elos) / len(elos) == pytest.approx(1500, abs=0.01)
        assert all(rating.low < rating.elo < rating.high for rating in group)


def test_packed_results_follow_every_change_to_the_matches(monkeypatch):
    def tables(store):
        withdrawal = partial(rulings.withdraw, store, "c")
        edit = partial(store.db.execute, "UPDATE matches SET rated = 0 WHERE id = 20")
        imported = partial(import_results, store, [("a", "b", 1), ("b", "c", 0.5)] * 9)
        for change in (
            partial(stored, series("a", "b", wins=9, losses=4), store=store, rotation=2),
            partial(imported, label="club", source="x"),
            partial(stored, series("b", "c", wins=7, draws=3), store=store),
            partial(rulings.void, store, match=3, reason="x"),
            partial(stored, series("a", "c", wins=1), store=store),
            partial(rulings.restore, store, match=3),
            edit,
            partial(stored, series("a", "c", wins=4), store=store),
            withdrawal,
        ):
            change()
            found = [standings(store, pool) for pool in Reader(store).pools()]
            yield [(each.matches, each.ratings) for each in found]

    with Store(None) as plain, Store(None) as packed:
        expected = list(tables(plain))
        for module in (writing, results_module):
            monkeypatch.setattr(module, "PACK_AFTER", 4)
        assert list(tables(packed)) == expected
        assert (plain.db["packed_results"].count, packed.db["packed_results"].count > 0) == (
            0,
            True,
        )


def repeated(winner, loser, *, times, digest):
    return [duel(winner, loser, 1, digest=digest), duel(loser, winner, 0, digest=-digest)] * times


def test_repeated_matches_give_the_certainty_of_the_matches_that_differ():
    once, often = (rated(repeated("a", "b", times=n, digest=7), rotation=2) for n in (1, 20))
    assert (often.matches, often.repeats, often.ratings[0].wins) == (40, 38, 40)
    for few, many in zip(once.ratings, often.ratings, strict=True):
        assert (few.low, few.elo, few.high) == (many.low, many.elo, many.high)
        assert few.better_than_next == many.better_than_next
    assert "38 matches repeated an earlier one" in " ".join(remarks(often))


def test_the_same_moves_by_other_bots_are_no_repeat():
    assert rated([duel("a", "b", 1, digest=7), duel("c", "b", 1, digest=7)]).repeats == 0


def test_a_bot_that_mostly_wins_in_one_way_stays_ahead_but_not_surely():
    losses = [match for n in range(1, 6) for match in repeated("b", "a", times=1, digest=n)]
    best = rated(repeated("a", "b", times=45, digest=7) + losses, rotation=2).ratings[0]
    assert best.bot == "a" and 0.5 < best.better_than_next < 0.99


def test_an_earlier_version_is_on_the_same_scale_and_its_gap_has_an_interval():
    matches = series("a/1", "b/1", wins=20, losses=20) + series("a/2", "b/1", wins=32, losses=8)
    found = rated(matches, current=True, prior=0)
    [old], gap = found.unlisted, found.gap("a", "a@1")
    assert (
        gap.elo
        == pytest.approx(400 * math.log10(4))
        == pytest.approx(by_bot(found)["a"].elo - old.elo, abs=0.02)
    )
    assert 0 < gap.low < gap.elo < gap.high and found.gap("a", "nobody") is None


def test_past_a_limit_the_versions_that_played_longest_ago_are_left_out(monkeypatch):
    matches = [m for version in "1234" for m in series(f"a/{version}", "b/1", wins=2, losses=1)]
    monkeypatch.setattr("compete.leaderboard.standings.MOST_UNLISTED", 1)
    current = rated(matches, current=True)
    assert (current.matches, [each.version for each in current.unlisted]) == (6, ["3"])
    assert rated(matches).matches == 12

    monkeypatch.setattr("compete.leaderboard.standings.MOST_BOTS", 4)
    assert by_bot(rated(matches)).keys() == {"a", "b", "a@2", "a@3"}


@contextmanager
def mixed_pool(*, count, bots, ranked_by, seats):
    """Packed results with forfeits, shared luck and many repeats. Rotations are scattered."""
    rng, store = np.random.default_rng(1), Store(None)
    pool = replace(POOL, seats=seats, ranked_by=ranked_by)
    writing.Writer(store).start_run(pool, kind="run")
    writing.Writer(store).add_entrants([Entrant(name=f"b{n}", version="") for n in range(bots)], {})
    rows = results_module.empty_results(count, seats=seats)
    rows["id"], rows["rotation"] = np.arange(count) + 1, rng.permutation(count) // seats
    rows["seed"] = rows["rotation"] // 10
    rows["digest"] = np.choose(rng.integers(3, size=count), [0, 1, rows["id"] + 1])
    rows["bot"] = rng.integers(bots, size=(count, seats)) + 1
    rows["points"] = rng.integers(4 + rows["bot"] % 3)
    rows["rank"] = 9 - rows["points"]
    rows["forfeited"] = (rows["bot"] == 1) & (rng.random((count, seats)) < 0.3)
    results_module.pack(store.db.conn, 1, newest=rows)
    with store:
        yield store, Reader(store).with_id(pool)


@pytest.mark.parametrize("ranked_by", ["wins", "points"])
@pytest.mark.parametrize("seats", [2, 3])
def test_the_size_of_the_pieces_changes_no_figure(ranked_by, seats, monkeypatch):
    def figures():
        with mixed_pool(count=900, bots=5, ranked_by=ranked_by, seats=seats) as (store, pool):
            found = standings(store, pool, registry=REGISTRY)
        rows = [(r.value, r.low, r.high, r.better_than_next or 0, r.repeats) for r in found.rows]
        return [found.repeats, *found.gap("b1", "b2"), *chain(*rows)]

    whole = figures()
    monkeypatch.setattr(results_module, "MATCHES_AT_ONCE", 40)
    monkeypatch.setattr(spool, "ROWS_IN_A_PIECE", 40)
    assert figures() == pytest.approx(whole) and whole[0] > 50


@pytest.mark.parametrize(
    ("ranked_by", "bots", "seats"), [("wins", 3, 2), ("wins", 100, 3), ("points", 100, 3)]
)
def test_memory_does_not_grow_with_the_matches(ranked_by, bots, seats):
    def peak(count):
        with mixed_pool(count=count, bots=bots, ranked_by=ranked_by, seats=seats) as (store, pool):
            tracemalloc.start()
            try:
                assert standings(store, pool, registry=REGISTRY).matches > count / 3
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    assert peak(300_000) < 1.25 * peak(100_000)
