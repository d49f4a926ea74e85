"""From a dropped file, folder or archive to the snapshot of its source, and then to its build."""

import zipfile
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from compete.entrants.catalogue import dropped_entry
from compete.entrants.environment import Environment
from compete.entrants.handins.handin import holds_python_bot, is_packed, unpack_handin
from compete.entrants.runnable import read_manifest
from compete.entrants.snapshot import Snapshot, manifest_in, take_snapshot


def snapshot_source(path: Path, environment: Environment) -> Snapshot:
    """Freeze the bot's source, whose hash is its version. Raises LoadError.

    Where the organiser's `[submission]` applies, it becomes the snapshot's bot.toml. So a change
    to it makes a new version, and a cluster or a resumed run needs nothing but the snapshot.
    """
    if is_packed(path):
        with TemporaryDirectory(prefix="compete-") as temporary:
            folder = Path(temporary, dropped_entry(path).name)
            environment.notes[path] = unpack_handin(path, folder, programs=environment.programs)
            return snapshot_source(folder, environment)
    submission = environment.settings.submission
    if submission and path.is_dir() and not holds_python_bot(path, environment.programs):
        return take_snapshot(path, manifest=submission.as_toml())
    return take_snapshot(path)


def snapshot_built(source: Snapshot, environment: Environment) -> Snapshot:
    """Build a snapshot if its bot.toml has a `build`, and give what plays. Raises LoadError."""
    with zipfile.ZipFile(BytesIO(source.archive)) as zipped:
        if not (name := manifest_in(zipped)):
            return source
        with TemporaryDirectory(prefix="compete-") as temporary:
            manifest = read_manifest(Path(zipped.extract(name, temporary)))
    if not manifest.build:
        return source
    return environment.builder.build(source, manifest, environment.launcher.sandbox)
