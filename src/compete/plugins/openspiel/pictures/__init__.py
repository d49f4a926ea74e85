"""What people are shown of OpenSpiel's games."""

from collections.abc import Mapping

from compete.plugins.openspiel.pictures.backgammon import BACKGAMMON
from compete.plugins.openspiel.pictures.boards import BOARDS
from compete.plugins.openspiel.pictures.go import GO, PHANTOM_GO
from compete.plugins.openspiel.pictures.hearts import HEARTS
from compete.plugins.openspiel.pictures.picture import Picture
from compete.plugins.openspiel.pictures.poker import KUHN, LEDUC

PICTURES: Mapping[str, Picture] = {
    **BOARDS,
    "backgammon": BACKGAMMON,
    "go": GO,
    "hearts": HEARTS,
    "kuhn_poker": KUHN,
    "leduc_poker": LEDUC,
    "phantom_go": PHANTOM_GO,
}
_TEXT = Picture()


def picture_of(name: str) -> Picture:
    return PICTURES.get(name, _TEXT)
