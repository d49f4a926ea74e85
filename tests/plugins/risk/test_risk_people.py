"""Risk as a person meets it: the picture, clicks, typing and captions."""

from itertools import combinations, islice
from math import dist
from random import Random
from string import ascii_letters

import pytest
from hypothesis import given
from hypothesis import strategies as st
from risk_positions import at, play, random_events, ring_map, start, table

from compete.platform.records import Played
from compete.platform.replay import Ply
from compete.plugins.risk import Phase, moves
from compete.plugins.risk.picture.world import GRID
from compete.tournament.single_match import as_seen
from compete.web.play.turns import make_turn


def click(state, *ids):
    """The moves that are left after clicking these shapes."""
    shapes = {shape.id: shape for shape in state.scene(state.turn)}
    return [move for move in shapes[ids[0]].moves if all(move in shapes[id].moves for id in ids)]


def land(name):
    return f"territory{at(name)}"


def test_on_the_classic_picture_every_border_is_a_frontier_or_a_sea_lane_and_nothing_else_is():
    state = start()
    borders = set(state.board.borders)
    touching = {
        (one, other)
        for one in state.board.territories
        for other in map(ascii_letters.index, GRID.touching(ascii_letters[one]))
        if one < other
    }
    lanes = [shape for shape in state.scene() if shape.id.startswith("lane")]
    assert touching <= borders
    assert len(lanes) == len(borders - touching) + 1  # The Bering Strait is drawn at both edges.


def test_the_picture_shows_owners_armies_and_the_last_dice():
    state = table({"Peru": 40}, {"Brazil": 30})
    attack, defence = play(state, "roll Peru > Brazil")["rolls"][0]
    shapes = {shape.id: shape for shape in state.scene()}
    peru = shapes[f"armies{at('Peru')}"]
    assert (peru.fill, peru.text) == ("seat0", str(state.armies[at("Peru")]))
    assert shapes[land("Brazil")].fill == "seat1"
    assert [int(shapes[id].text) for id in shapes if id.startswith("die")] == [*attack, *defence]
    assert state.gauges()["Armies"] == [state.total_armies(seat) for seat in state.seats]


@pytest.mark.parametrize("coordinates", ["", " 0 0"], ids=["none", "all zero"])
def test_a_map_with_no_coordinates_is_laid_out_with_neighbours_near(tmp_path, coordinates):
    lines = [line + coordinates * ("Land" in line) for line in ring_map(60).splitlines()]
    (tmp_path / "ring.map").write_text("\n".join(lines))
    state = start(map=str(tmp_path / "ring.map"))
    backdrop, *shapes = state.scene()
    discs = [shape for shape in shapes if shape.id.startswith("armies")]
    spots = [(disc.x, disc.y) for disc in discs]
    assert all(0 < x < backdrop.w and 0 < y < backdrop.h for x, y in spots)
    assert min(dist(*pair) for pair in combinations(spots, 2)) > 3 * discs[0].r
    assert max(dist(spots[a], spots[b]) for a, b in state.board.borders) < backdrop.w / 3


def buttons(state):
    scene = state.scene(state.turn)
    return {each.text: each.moves[0] for each in scene if each.kind == "button" and not each.popup}


def test_a_whole_turn_can_be_clicked_and_each_phase_says_what_to_do():
    state = table({"Peru": 30}, phase=Phase.REINFORCE, reserve=3, hands=[(0, 1, 2, 3)])
    hints = []

    def choose(offered, *, among):
        assert len(offered) == among
        hints.append(next(shape.hint for shape in state.scene(0) if shape.hint))
        play(state, state.format_move(next(iter(offered))))

    choose(click(state, "card3", "card1"), among=1)
    choose(click(state, land("Peru")), among=5)
    choose(click(state, land("Peru"), f"to-{land('Brazil')}"), among=1)
    least, most = state.conquest.least, state.conquest.most
    assert {moves.occupy(least), moves.occupy(most)} <= set(buttons(state).values())
    choose(buttons(state).values(), among=6)
    choose([buttons(state)["End attacks"]], among=1)
    choose(click(state, land("Brazil"), f"to-{land('Peru')}"), among=6)
    assert (state.turn, state.sets_traded) == (1, 1)
    assert state.territories(0) == [at("Peru"), at("Brazil")]
    words = ["3 armies to", "7 armies to", "attack from", "How many", "attack from", "move armies"]
    assert all(word in hint for word, hint in zip(words, hints, strict=True)), hints


def test_a_target_shows_the_odds_of_an_attack_until_the_end():
    shapes = {shape.id: shape for shape in table({"Peru": 11}, {"Brazil": 10}).scene(0)}
    odds = shapes[f"odds{at('Peru')}-{at('Brazil')}"]
    assert (odds.text, odds.popup) == ("57%", True)  # 0.568 in Osborne's table of 2003.
    assert odds.moves == [moves.attack(at("Peru"), at("Brazil"))]


def test_a_full_hand_is_offered_no_set_twice():
    state = table({"Peru": 3}, phase=Phase.TRADE, hands=[(0, 1, 2, 3, 42)])
    turn = make_turn(state, seat=0, id=1)
    assert sorted(sorted(move[1:]) for move, _ in turn.moves) == sorted(
        [card.number for card in cards] for cards in state.sets()
    )
    assert [turn.moves[place][1] for place in turn.buttons] == [
        "Trade Alaska, Northwest Territory, Alberta for 4"
    ]


def test_others_see_the_move_that_draws_a_card_but_not_the_card():
    state = table({"Peru": 3}, phase=Phase.FORTIFY)
    state.conquered = True
    played = [Played(1, 0, moves.end(), 0.0)]
    seen = as_seen(
        Ply(1, played, state.resolve({0: moves.end()}, Random(0)), ()), state=state, seat=1
    )
    assert (seen.moves, seen.event["cards"]) == (played, [None])


def test_every_position_offers_clicks_that_are_legal_and_moves_that_can_be_typed():
    state, phases = start(4, fortify="connected", max_rounds=12), set()
    for event in islice(random_events(state), 0, None, 3):
        offered = {move for shape in state.scene(state.turn) for move in shape.moves}
        assert offered
        assert not any(state.why_illegal(state.turn, move) for move in offered)
        assert state.parse_move(state.format_move(event["move"])) == event["move"]
        phases.add(state.phase)
    assert phases == set(Phase) - {Phase.OVER}


def test_a_seat_is_shown_its_own_cards_and_a_spectator_all():
    state = table({"Peru": 1}, hands=[(at("Siam"),), (at("Japan"),)])
    for viewer, cards in ((0, {"Siam"}), (1, {"Japan"}), (None, {"Siam", "Japan"})):
        titles = [shape.title.partition(" card: ")[2] for shape in state.scene(viewer)]
        assert set(filter(None, titles)) == cards
        hands = state.text(viewer).partition("Seat 0")[2]
        assert {name for name in ("Siam", "Japan") if name in hands} == cards


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        ("ATTACK peru bra", moves.attack(at("Peru"), at("Brazil"))),
        ("attack Peru to Brazil keep 3", moves.attack(at("Peru"), at("Brazil"), keep=3)),
        ("roll  peru->brazil", moves.roll(at("Peru"), at("Brazil"), dice=3)),
        (
            "fortify north africa east africa 2",
            ("fortify", at("North Africa"), at("East Africa"), 2),
        ),
        ("place Peru", moves.place(at("Peru"), 7)),
        ("trade alaska, wild 2, alberta", ("trade", 0, 43, 2)),
        ('["end"]', moves.end()),
    ],
)
def test_moves_can_be_typed_loosely(typed, move):
    assert table({"Peru": 9}, reserve=7).parse_move(typed) == move


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("charge", "type attack SOURCE > TARGET"),
        ("attack Peru", "type attack SOURCE > TARGET"),
        ("attack Peru > Brasil", "Did you mean 'Brazil'"),
        ("place west", "could be Western United States or Western Europe"),
        ("trade", "no set"),
    ],
)
def test_a_mistyped_move_gets_a_hint(typed, hint):
    with pytest.raises(ValueError, match=hint):
        table({"Peru": 9}).parse_move(typed)


@pytest.mark.parametrize("names", [("Zone", "Zone 1", "Zone 1 1"), ("1", "A to B", "Keep 2")])
def test_awkward_names_survive_being_typed(tmp_path, names):
    rows = [f"{name},,,All,{','.join(names)}" for name in names]
    (tmp_path / "odd.map").write_text("\n".join(["[Continents]", "All=1", "[Territories]", *rows]))
    state = start(map=str(tmp_path / "odd.map"))
    tried = [("trade", 0, 1, 2), ("trade", 2, 0, 4)]
    for one in range(3):
        tried += [moves.claim(one), moves.place(one, 1), moves.place(one, 2)]
        tried += [(verb, one, (one + 1) % 3, n) for verb in ("attack", "roll") for n in (1, 2)]
    assert [state.parse_move(state.format_move(move)) for move in tried] == tried


words = st.sampled_from([*moves.FIELDS, "peru", "b", ">", ",", "keep", "3", "²", "[", "wild 1", ""])


@given(st.lists(words, max_size=6).map(" ".join))
def test_any_typing_gives_a_move_or_a_value_error(typed):
    try:
        move = table({"Peru": 9}).parse_move(typed)
    except ValueError as error:
        assert str(error)
    else:
        assert move[0] in moves.FIELDS


def test_captions_give_the_dice_and_the_trades():
    state = table({"Alaska": 4}, hands=[(0, 1, 42)])
    battle = {"move": ["attack", 0, 2, 1], "rolls": [[[6, 5, 1], [4]]], "losses": [0, 1]}
    assert state.describe(battle) == "Alaska (4) takes Alberta (1), losing 0 to 1. Dice: 6-5-1 v 4."
    assert state.describe({"move": ["trade", 0, 1, 42]}) == (
        "Trades Alaska (infantry), Northwest Territory (cavalry), wild 1 for 4 armies, "
        "and 2 more on Alaska."
    )
