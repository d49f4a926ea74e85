"""One gesture makes one move, and only the move meant, in Chromium and in Firefox."""

import json
import time
from types import ModuleType

import pytest
from firefox import FirefoxPage, firefox
from serving import eventually, order, serving
from small_games import TicTacToe, game_of

from compete import Shape, hookimpl


class Player:
    """Clicks where things are, as a person does, whether or not they can be clicked."""

    def __init__(self, page, server):
        self.page, self.server = page, server

    def sit(self, match):
        self.page.goto(self.server.url + self.server.start(match)[1:])
        self.wait_for_turn(1)

    def read(self, selector, what="node.textContent"):
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.page.evaluate(f"{nodes}.map((node) => {what})")

    def middle(self, selector):
        box = self.read(selector, "node.getBoundingClientRect().toJSON()")[0]
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, *selectors):
        for selector in selectors:
            self.page.mouse.click(*self.middle(selector))

    def double_click(self, at, *, gap):
        if isinstance(self.page, FirefoxPage):
            self.page.click(*at, again_after=gap)
        else:
            self.page.mouse.click(*at)
            time.sleep(gap)
            self.page.mouse.click(*at)

    def wait_for_turn(self, number):
        eventually(lambda: self.read(".turn", "node.dataset.turn") == [str(number)])


@pytest.fixture(scope="module")
def firefox_page(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as page:
        yield page


@pytest.fixture(params=["page", "firefox_page"], ids=["chromium", "firefox"])
def player(request, server):
    page = request.getfixturevalue(request.param)
    yield Player(page, server)
    page.goto("about:blank")


def spiel(name, *bots):
    return order(*bots, game=f"openspiel/{name}", options={})


def shape(id):
    return f'[data-id="{id}"]'


@pytest.mark.parametrize(
    ("match", "target", "gap"),
    [
        (order("", "", game="rpsls", options={}), shape("move1"), 0.06),
        (spiel("connect_four", "", ""), shape("cell 3 0"), 0.3),
        (spiel("go", "", ""), ".choices button", 0.15),
        (spiel("leduc_poker", "", "random"), ".board .next", 0.2),
        (spiel("2048", ""), ".board .next", 0.1),
    ],
    ids=["rpsls", "connect_four", "go", "leduc", "2048"],
)
def test_a_double_click_plays_once(player, match, target, gap):
    player.sit(match)
    page, at = player.page, player.middle(target)
    page.evaluate("(ups = [], addEventListener('mouseup', (up) => ups.push(up.timeStamp)))")
    player.double_click(at, gap=gap)
    if page.evaluate("ups[1] - ups[0]") >= 500:
        pytest.skip("the machine is too busy to make a double click")
    time.sleep(0.6)
    player.wait_for_turn(2)
    player.click(target)
    eventually(lambda: player.read(".turn", "node.dataset.turn") != ["2"])


def test_a_piece_moves_only_when_its_destination_is_clicked(player):
    player.sit(spiel("chess", "", ""))
    player.click(shape("ground 6 7"), shape("ground 4 4"))  # The knight on g1, and e4.
    for turn, (source, target) in enumerate([("3 6", "3 5"), ("0 1", "0 2"), ("3 5", "3 4")], 2):
        player.click(shape(f"ground {source}"))
        assert f"cell {target}" in player.read(".popup.next", "node.dataset.id")
        player.click(shape(f"ground {target}"))
        player.wait_for_turn(turn)
    assert player.read(".moves .said") == ["d3", "a6", "d4"]


class Pawns(TicTacToe):
    """Names each move's squares, with no popup. Only the pawn on 2 has two moves."""

    def legal_moves(self, seat):
        return [(0, 1), (2, 3), (2, 4), (5,), (6, 7, 8)]

    def resolve(self, moves, rng):
        return self.cells.index(None)

    def scene(self, seat=None):
        shapes = [Shape("table", "rect", w=9, h=1, fill="panel")]
        for at in range(9):
            moves = [move for move in self.legal_moves(seat) if at in move]
            shapes.append(Shape(f"square {at}", "rect", x=at, w=1, h=1, moves=moves))
            if at in (0, 2, 5):
                shapes.append(Shape(f"pawn {at}", "circle", at + 0.5, 0.5, r=0.3, moves=moves))
        return shapes


def test_a_move_that_is_named_at_two_spots_needs_a_click_on_each(arena, page):
    plugin = ModuleType("pawns")
    plugin.compete_games = hookimpl(lambda: [type(game_of(Pawns))])
    with serving(arena, plugins=[plugin]) as server:
        player = Player(page, server)
        player.sit(order("", "", game="small", options={}))
        player.click(shape("square 0"))
        assert player.read(".board .next", "node.dataset.id") == ["square 1"]
        # At 2 and then 1, the second click only gives the pawn up.
        for turn, squares in enumerate(([1], [2, 1, 2, 4], [5], [7]), 2):
            player.click(*(shape(f"square {at}") for at in squares))
            player.wait_for_turn(turn)
        assert player.read(".moves .said") == ["[0,1]", "[2,4]", "[5]", "[6,7,8]"]
        page.goto("about:blank")


def test_backgammon_takes_a_checker_and_a_point_for_each_die(player):
    player.sit(spiel("backgammon", "", ""))
    points = []
    for click in range(4):
        time.sleep(0.6 * (click == 2))  # It may be the same point again.
        points.append(player.read(".board .next", "node.ariaLabel")[0])
        player.click(".board .next")
    player.wait_for_turn(2)
    assert player.read(".moves .move .said")[0].endswith(": {}/{} {}/{}".format(*points))


def test_a_click_on_a_point_that_is_not_allowed_says_why(player):
    player.sit(order("", "", options={"size": "15", "rule": "renju", "openings": "none"}))
    for turn, cell in enumerate(("5-7", "0-0", "6-7", "0-2", "7-5", "0-4", "7-6", "0-6"), 2):
        player.click(shape(f"cell-{cell}"))
        player.wait_for_turn(turn)
    player.click(shape("forbidden-7-7"))
    assert "three" in player.read(".problem")[0]
    player.click(shape("stone-0"))
    assert "already has a black stone" in player.read(".problem")[0]


def test_arrow_keys_move_the_tiles_and_the_buttons_stay(player):
    player.sit(spiel("2048", ""))
    turn, buttons = 1, [shape(f"button {way}") for way in ("Left", "Up", "Down", "Right")]
    places = list(map(player.middle, buttons))
    while player.read(f".live{buttons[0]}"):
        player.page.keyboard.press("ArrowLeft")
        player.wait_for_turn(turn := turn + 1)
    player.page.keyboard.press("ArrowLeft")
    player.click(buttons[0])
    assert player.read(".problem") == ["No tile can move that way."]
    player.wait_for_turn(turn)
    assert list(map(player.middle, buttons)) == [pytest.approx(at, abs=2) for at in places]


def test_buttons_beside_a_game_of_text_keep_their_places(player):
    player.sit(spiel("mancala", "", "random"))
    player.click(".choices :nth-child(3)")  # It ends in the store, so the same seat moves again.
    player.wait_for_turn(2)
    assert player.read(".choices button") == list("123456")
    assert player.read(".choices :disabled") == ["3"]


def test_resign_ends_a_match_of_two_people_at_once_even_from_an_earlier_ply(player, server):
    player.sit(order("", "", game="rpsls", options={"rounds": "3"}))
    for turn in (2, 3):
        player.click(shape(f"move{turn}"))
        player.wait_for_turn(turn)
    player.page.evaluate("void (confirm = () => true)")
    player.click("[data-do=back]", "#resign")
    eventually(lambda: player.read(".status") == ["human#2 wins"])
    assert [seat.forfeit_ply for seat in server.stored()[0].seats] == [2, None]
