"""The people of a hosted contest: their names, and the tokens by which they sign in."""

import re
import secrets
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple
from unicodedata import category, normalize

from confusable_homoglyphs.confusables import confusables_data

from compete.platform.errors import InputError
from compete.platform.records import base_name
from compete.platform.store.contest import ContestStore, Participant
from compete.platform.text.words import listed

LONGEST_NAME = 50

# These mean something in a bot's spec or label, or cannot be in a file's name.
_FORBIDDEN = "@#:=/\\"
# Accents, variation selectors, and the Hangul fillers, which are letters that show nothing.
_UNSEEN = re.compile("[\u0300-\u036f\ufe00-\ufe0f\U000e0100-\U000e01ef\u115f\u1160\u17b4\u17b5]")
_ALIKE = str.maketrans("01i", "oll")


class TakenError(InputError):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(
            f"Nobody was invited, because the contest already has {listed(names, 20)}. "
            "A new link would open that account, with its source, and end the old link."
        )


class Invitation(NamedTuple):
    """The only copy of a token: the database has just its hash."""

    name: str
    token: str

    def link(self, url: str) -> str:
        return f"{url.rstrip('/')}/signin/{self.token}"

    def as_json(self, url: str) -> dict[str, str]:
        return {"name": self.name, "token": self.token, "link": self.link(url)}


def invite(
    store: ContestStore,
    names: Iterable[str],
    *,
    bots: Collection[str],
    organiser: bool = False,
    replace: bool = False,
) -> list[Invitation]:
    """Add these people. One bad name leaves everything as it was.

    No name may look like one of `bots`. A new token opens the account of whoever has the name
    already, so such a name raises TakenError, unless the caller means to `replace` its token.
    """
    reserved = {name_key(bot): bot for bot in bots}
    wanted = dict.fromkeys(map(read_name, names))
    with store.transaction():
        if not replace and (taken := [e.name for e in store.participants() if e.name in wanted]):
            raise TakenError(taken)
        return [_enrol(store, name, reserved=reserved, organiser=organiser) for name in wanted]


def join(store: ContestStore, name: str, *, bots: Collection[str], most: int) -> Invitation:
    """Add a stranger, who can take over neither a participant nor a bot of earlier runs."""
    name = read_name(name)
    with store.transaction():
        if len(store.participants()) >= most:
            raise InputError(f"The contest is full: it takes {most:,} participants.")
        if find_participant(store, name):
            raise InputError(
                f"{name!r} is taken, or looks like a name that is. "
                "If you have lost your link, ask the organiser for a new one."
            )
        # Whoever is called `ada` may read the words of `ada:depth=3` too.
        entrants = [each.entrant for each in store.reader.versions()]
        stored = {base_name(each.name, each.version) for each in entrants}
        return invite(store, [name], bots={*bots, *stored, "organiser", "organizer"})[0]


def _enrol(
    store: ContestStore, name: str, *, reserved: dict[str, str], organiser: bool
) -> Invitation:
    known, key = find_participant(store, name), name_key(name)
    if known and known.name != name:
        raise InputError(f"{name!r} looks like the participant {known.name!r}. Choose another.")
    if not known and key in reserved:
        raise InputError(f"{name!r} looks like the bot {reserved[key]!r}. Choose another name.")
    token = secrets.token_hex(20)
    store.add_participant(
        name,
        name_key=key,
        token_hash=_hash(token),
        cookie_hash=_hash(cookie_for(token)),
        organiser=organiser,
    )
    return Invitation(name, token)


def find_participant(store: ContestStore, name: str) -> Participant | None:
    return store.participant("likeness", name_key(name))


def cookie_for(token: str) -> str:
    """Derive the browser's cookie, which hides the token and ends when the token does."""
    return _hash(f"cookie {token}")


def holder_of_token(store: ContestStore, token: str) -> Participant | None:
    return store.participant("token_hash", _hash(token))


def holder_of_cookie(store: ContestStore, cookie: str) -> Participant | None:
    return store.participant("cookie_hash", _hash(cookie))


def _hash(secret: str) -> str:
    # A token has 160 random bits, so a slow hash or a salt would add nothing.
    return sha256(secret.encode(errors="replace")).hexdigest()


def read_name(given: str) -> str:
    name = normalize("NFC", " ".join(given.split()))
    if len(name) > LONGEST_NAME:
        raise InputError(f"A name may have at most {LONGEST_NAME} characters: {name[:60]!r}.")
    if bad := next((c for c in name if c in _FORBIDDEN or not c.isprintable()), None):
        raise InputError(f"A name may not have {bad!r} in it: {name!r}.")
    if not name_key(name) or name[0] in ".-":
        raise InputError(f"A name needs a letter or a digit, and no leading . or -: {name!r}.")
    return name


def name_key(name: str) -> str:
    """Reduce a name to a key that ignores case, accents, punctuation and look-alike letters."""
    letters = _UNSEEN.sub("", normalize("NFKD", name))
    text = "".join(map(_latin_twin, letters)).casefold().translate(_ALIKE)
    # Vowel signs are no letters to Python, and they tell Indic and Thai names apart.
    kept = (c for c in text if c.isalnum() or category(c).startswith("M"))
    return "".join(kept).replace("rn", "m")


def _latin_twin(character: str) -> str:
    """Give a character's ASCII look-alike, if Unicode's list of confusables has one."""
    if character.isascii():
        return character
    twins = (each["c"] for each in confusables_data.get(character, ()))
    return next((twin for twin in twins if twin.isascii()), character)
