"""Conquest's format, in which everything is referred to by name."""

from collections.abc import Mapping

from compete.plugins.risk.mapfile.draft import Draft, Section

SECTIONS = ("continents", "territories")


def read(sections: Mapping[str, Section]) -> Draft:
    draft = Draft()
    for line in sections["continents"]:
        name, equals, bonus = line.text.rpartition("=")
        if not equals:
            raise line.error("a continent is written name=bonus")
        draft.add_continent(line, name=name.strip(), bonus=bonus)
    borders = []
    for line in sections["territories"]:
        fields = [field.strip() for field in line.text.split(",")]
        if len(fields) < 4:
            raise line.error("a territory is written name,x,y,continent and then its neighbours")
        name, x, y, continent, *neighbours = fields
        territory = draft.add_territory(
            line,
            name=name,
            continent=draft.continents.find(line, continent, role="continent"),
            at=line.point(x, y) if x or y else None,
        )
        borders += [(line, territory, neighbour) for neighbour in neighbours if neighbour]
    for line, source, neighbour in borders:
        target = draft.territories.find(line, neighbour, role="neighbour")
        draft.add_border(line, source=source, target=target)
    return draft
