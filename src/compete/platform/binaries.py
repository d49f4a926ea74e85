"""Files that are not text: telling an archive or a program, and writing a zip."""

import io
import os
import re
from collections.abc import Container, Mapping
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

# The second "-1" is where Canvas numbers a file that is handed in again.
ARCHIVE_ENDING = re.compile(r"(?i)\.(zip|rar|7z|tgz|tbz2?|txz|tar(-\d+)?(\.(gz|bz2|xz|zst))?)$")
PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
"""The first bytes of a program for Linux or macOS."""
_UNIX = 3


def zipped(
    files: Mapping[str, bytes], *, executables: Container[str] = (), compression: int = ZIP_DEFLATED
) -> bytes:
    """Make a zip with no dates. With no compression, its bytes are the same on any system."""
    archive = io.BytesIO()
    with ZipFile(archive, "w") as opened:
        for name in sorted(files):
            entry = ZipInfo(os.fsencode(name).decode(errors="replace"))
            entry.create_system = _UNIX
            entry.external_attr = (0o100755 if name in executables else 0o100644) << 16
            opened.writestr(entry, files[name], compression)
    return archive.getvalue()
