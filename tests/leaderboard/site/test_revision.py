import pytest
from played import random_match, store_run

from compete.platform.store import Reader, Writer, rulings

CHANGES = {
    "a match": lambda store, game: store_run(store, [random_match(game, ["ada", "bob"])]),
    "a ruling": lambda store, _: rulings.void(store, match=1, reason="On appeal"),
    "a withdrawal": lambda store, _: rulings.withdraw(store, "ada"),
    "a run's end": lambda store, _: Writer(store).finish_run(1),
    "no sandbox": lambda store, _: Writer(store).mark_unconfined(1),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_revision_changes_with_what_pages_show_and_not_with_another_game(
    store, registry, gomoku, change
):
    reader = Reader(store)
    store_run(store, [random_match(gomoku, ["ada", "bob"])])
    [pool] = reader.pools()
    own, whole = reader.revision(pool), reader.revision()
    store_run(store, [random_match(registry.game("rpsls", {"rounds": 5}), ["cy", "dee"])])
    rulings.void(store, match=2, reason="Of the other game")
    assert reader.revision(pool) == own and reader.revision() != whole

    whole = reader.revision()
    CHANGES[change](store, gomoku)
    assert reader.revision(pool) != own and reader.revision() != whole


def test_a_revision_changes_when_a_void_is_undone(store, gomoku):
    store_run(store, [random_match(gomoku, ["ada", "bob"]) for _ in range(2)])
    [pool] = Reader(store).pools()
    rulings.void(store, match=1, reason="On appeal")
    voided = Reader(store).revision(pool)
    rulings.restore(store, match=1)
    assert Reader(store).revision(pool) != voided
