"""Hand-ins, and course systems' downloads of them."""

import io
import json
import tarfile
import zipfile


def bot(name="Entry", *, pick="moves[0]", before=""):
    """The source of a bot for any game."""
    return f"""{before}
from compete import Bot


class {name}(Bot):
    def choose(self, state):
        moves = state.legal_moves(self.seat)
        return {pick}
"""


BOT = bot()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", method) as out:
        for name, content in files.items():
            out.writestr(name, content)
    return archive.getvalue()


def tarred(files, compression="gz"):
    """A `TarInfo` among the contents gives that entry's kind."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode=f"w:{compression}") as out:
        for name, content in files.items():
            if isinstance(content, tarfile.TarInfo):
                content.name = name
                out.addfile(content)
            else:
                entry, data = tarfile.TarInfo(name), as_bytes(content)
                entry.size = len(data)
                out.addfile(entry, io.BytesIO(data))
    return archive.getvalue()


def notebook(*sources):
    cells = [{"cell_type": "code", "source": text.splitlines(keepends=True)} for text in sources]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Mine"}, *cells]})


def moodle(handins):
    """A download, from each student's files by their name and number."""
    return zipped(
        {
            f"{name}_{number}_assignsubmission_file/{path}": content
            for (name, number), files in handins.items()
            for path, content in files.items()
        }
    )


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
    return folder


def files_in(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
