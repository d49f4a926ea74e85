"""A participant's side of a hosted contest: uploading a bot, and waiting for its verdict."""

import re
import secrets
import time
import zipfile
from http.client import HTTPException
from io import BytesIO
from pathlib import Path
from typing import TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import msgspec

from compete.entrants.handins.archives import MOST_UNPACKED, ArchiveReader
from compete.entrants.handins.handin import without_clutter
from compete.entrants.snapshot import is_document
from compete.platform.errors import CompeteError, InputError
from compete.platform.text.files import read_bytes
from compete.referee.launcher import LoadError

T = TypeVar("T")

_SECONDS_TO_ANSWER = 120
_SECONDS_FOR_RESTART = 120


class Verdict(msgspec.Struct, kw_only=True):
    """What the server says of a submission."""

    id: int
    status: str
    problem: str | None = None
    bot: str = ""
    version: str | None = None
    report: list[str] = []
    storage_left: int | None = None


class _Refusal(msgspec.Struct):
    error: str


class _UnreachableError(CompeteError):
    pass


def read_url(given: str) -> str:
    """A contest's address, with no slash at its end. Its pages are at the top of their host."""
    found = re.fullmatch(
        r"(https?://([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?)/?", given.strip().lower()
    )
    if not found:
        raise InputError(
            f"{given[:80]!r} is not a contest's address. "
            "Give one such as https://contest.example.org, with no path."
        )
    return found[1]


class Client:
    def __init__(self, url: str, token: str) -> None:
        if not re.fullmatch(r"[\w-]+", token, re.ASCII):
            raise InputError("That is not a token. Yours is the last part of your link.")
        self._url, self._token = read_url(url), token

    def upload(self, path: Path) -> int:
        name, content = _packed(path)
        boundary = secrets.token_hex(16)
        name = re.sub(r'["\\\r\n]', "_", name)
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{name}"'
        body = f"{head}\r\n\r\n".encode(errors="replace") + content
        request = Request(
            f"{self._url}/api/submissions",
            data=body + f"\r\n--{boundary}--\r\n".encode(),
            headers={"Content-Type": f"multipart/form-data; boundary={boundary}"},
        )
        return self._ask(request).id

    def verdict(self, submission: int) -> Verdict:
        """Wait for it, even while the server restarts."""
        wait, answered = 0.2, time.monotonic()
        while True:
            time.sleep(wait := min(2, wait * 1.1))
            try:
                verdict = self._ask(Request(f"{self._url}/api/submissions/{submission}"))
            except _UnreachableError as error:
                if time.monotonic() - answered > _SECONDS_FOR_RESTART:
                    raise CompeteError(f"{error} The upload is stored: see your page.") from None
            else:
                if verdict.status != "checking":
                    return verdict
                answered = time.monotonic()

    def _ask(self, request: Request) -> Verdict:
        # So that a redirect cannot take the token to another site.
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=_SECONDS_TO_ANSWER) as response:
                return msgspec.json.decode(response.read(), type=Verdict)
        except HTTPError as error:
            with error:
                raise self._refusal(error) from None
        except (OSError, HTTPException) as error:
            reason = getattr(error, "reason", error)
            raise _UnreachableError(f"Cannot reach {self._url}: {reason}.") from None
        except ValueError:
            raise CompeteError(f"{self._url} does not answer as a hosted contest does.") from None

    def _refusal(self, error: HTTPError) -> CompeteError:
        if error.code == 401:
            return CompeteError("The contest does not know that token. It may have been replaced.")
        try:
            return CompeteError(msgspec.json.decode(error.read(), type=_Refusal).error)
        except ValueError:
            kind = _UnreachableError if error.code >= 500 else CompeteError
            moved = f" Try --to {to}" if (to := error.headers.get("Location")) else ""
            return kind(f"{self._url} answered {error.code} {error.reason}.{moved}")


def _packed(path: Path) -> tuple[str, bytes]:
    """A file goes as it is, and a folder as a zip."""
    path = path.resolve()
    try:
        if path.is_dir():
            return f"{path.name}.zip", _zipped(path)
    except LoadError as error:
        raise CompeteError(f"{path} cannot be sent: {error}.") from None
    return path.name, read_bytes(path, limit=MOST_UNPACKED)


def _zipped(folder: Path) -> bytes:
    """Without what the server would leave out anyway, such as `.git` or a virtual environment."""
    archive = BytesIO()
    with ArchiveReader() as reader, zipfile.ZipFile(archive, "w") as zipped:
        for member in without_clutter(reader.members(folder)):
            member.check()
            if member.is_vendored or not is_document(member.name):
                entry = zipfile.ZipInfo(member.path)
                entry.external_attr = (0o100755 if member.runs else 0o100644) << 16
                zipped.writestr(entry, reader.data(member), zipfile.ZIP_DEFLATED)
    return archive.getvalue()
