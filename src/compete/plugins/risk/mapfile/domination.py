"""Domination's format, in which everything is referred to by number."""

from collections.abc import Mapping

from compete.plugins.risk.board import Territory
from compete.plugins.risk.mapfile.draft import Draft, Line, Section, is_whole

SECTIONS = ("continents", "countries", "borders")


def read(sections: Mapping[str, Section]) -> Draft:
    draft = Draft()
    for line in sections["continents"]:
        name, rest = _name_and_rest(_words(line))
        if not rest:
            raise line.error("a continent is written: name bonus [colour], with a whole bonus")
        draft.add_continent(line, name=name, bonus=rest[0])
    by_id: dict[int, Territory] = {}
    for line in sections["countries"]:
        _read_country(line, draft=draft, by_id=by_id)
    for line in sections["borders"]:
        source, *targets = (line.whole(word, what="a country's id") for word in _words(line))
        for each in (source, *targets):
            if each not in by_id:
                raise line.error(f"unknown {'country' if each == source else 'neighbour'} {each}")
            draft.add_border(line, source=by_id[source], target=by_id[each])
    return draft


def _read_country(line: Line, *, draft: Draft, by_id: dict[int, Territory]) -> None:
    first, *words = _words(line)
    name, rest = _name_and_rest(words)
    if len(rest) not in (1, 3):
        raise line.error("a country is written: id name continent [x y]")
    number = line.whole(first, what="a country's id")
    if number in by_id:
        earlier = draft.territories.lines[by_id[number]].number
        raise line.error(f"duplicate country {number} ({name}), first given on line {earlier}")
    continent = int(rest[0])
    if not 1 <= continent <= len(draft.continents.spelled):
        raise line.error(f"unknown continent {continent}")
    at = line.point(*rest[1:]) if rest[1:] else None
    by_id[number] = draft.add_territory(line, name=name, continent=continent - 1, at=at)


def _words(line: Line) -> list[str]:
    return line.text.partition(" ;")[0].split()


def _name_and_rest(words: list[str]) -> tuple[str, list[str]]:
    """The name runs up to the next number. The format writes its spaces as underscores."""
    end = next((at for at, word in enumerate(words) if at and is_whole(word)), len(words))
    return " ".join(" ".join(words[:end]).replace("_", " ").split()), words[end:]
