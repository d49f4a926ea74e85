"""A participant's side of a hosted contest: uploading a bot, and waiting for its verdict."""

import re
import ssl
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.request import getproxies, proxy_bypass

import msgspec

from compete.entrants.handins.archives import MOST_UNPACKED, ArchiveReader
from compete.entrants.handins.contents import without_clutter
from compete.entrants.snapshot import is_document
from compete.platform.binaries import zipped
from compete.platform.errors import CompeteError, InputError
from compete.platform.store.contest import Announcement
from compete.platform.text.files import read_bytes
from compete.referee.launcher import LoadError

if TYPE_CHECKING:
    from httpx import Response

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


class _Announcements(msgspec.Struct):
    announcements: list[Announcement]


class _Refusal(msgspec.Struct):
    error: str


class _UnreachableError(CompeteError):
    pass


def read_url(given: str) -> str:
    """Check a contest's address, which has no path, and give it with no slash at its end."""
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
        self._certificates = ssl.create_default_context()  # The system's, not httpx's own.
        # Left to itself, httpx fails on a SOCKS proxy in ALL_PROXY, even one that it need not use.
        scheme, _, address = self._url.partition("://")
        proxy = None if proxy_bypass(address) else getproxies().get(scheme)
        self._proxy = f"http://{proxy}" if proxy and "://" not in proxy else proxy

    def upload(self, path: Path) -> int:
        name, content = _packed(path)
        name = re.sub(r'["\\\r\n]', "_", name).encode(errors="replace").decode()
        return self._ask("POST", "/api/submissions", Verdict, files={"file": (name, content)}).id

    def verdict(self, submission: int) -> Verdict:
        """Wait for it, even while the server restarts."""
        wait, answered = 0.2, time.monotonic()
        while True:
            time.sleep(wait := min(2, wait * 1.1))
            try:
                verdict = self._ask("GET", f"/api/submissions/{submission}", Verdict)
            except _UnreachableError as error:
                if time.monotonic() - answered > _SECONDS_FOR_RESTART:
                    raise CompeteError(f"{error} The upload is stored: see your page.") from None
            else:
                if verdict.status != "checking":
                    return verdict
                answered = time.monotonic()

    def new_announcements(self, folder: Path) -> list[Announcement]:
        """List those that no earlier call gave. A file in `folder` remembers them.

        The server does not, because each member of a team must see them.
        """
        found = self._ask("GET", "/api/announcements", _Announcements).announcements
        keyed = {f"{each.id}@{each.at}".encode(): each for each in found}
        file, seen = folder / sha256(self._token.encode()).hexdigest()[:16], []
        with suppress(OSError):
            seen = file.read_bytes().split()
        if new := [each for key, each in keyed.items() if key not in seen]:
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                file.write_bytes(b"\n".join(keyed))
        return new

    def _ask(
        self,
        method: str,
        path: str,
        answer: type[T],
        files: dict[str, tuple[str, bytes]] | None = None,
    ) -> T:
        import httpx  # Commands that only read an address need not wait for it.

        try:
            response = httpx.request(
                method,
                self._url + path,
                files=files,
                headers={"Authorization": f"Bearer {self._token}"},
                follow_redirects=False,  # One could take the token, or the bot, to another site.
                verify=self._certificates,
                proxy=self._proxy,
                trust_env=False,
                timeout=_SECONDS_TO_ANSWER,
            )
        except (httpx.InvalidURL, ImportError, ValueError) as error:
            raise InputError(f"Cannot reach {self._url}: {error}") from None
        except httpx.HTTPError as error:
            reason = str(error).rstrip(".")
            raise _UnreachableError(f"Cannot reach {self._url}: {reason}.") from None
        if not response.is_success:
            raise self._refusal(response)
        try:
            return msgspec.json.decode(response.content, type=answer)
        except ValueError:
            raise CompeteError(f"{self._url} does not answer as a hosted contest does.") from None

    def _refusal(self, response: "Response") -> CompeteError:
        if response.status_code == 401:
            return CompeteError("The contest does not know that token. It may have been replaced.")
        try:
            return CompeteError(msgspec.json.decode(response.content, type=_Refusal).error)
        except ValueError:
            kind = _UnreachableError if response.is_server_error else CompeteError
            to = response.headers.get("Location", "").partition("/api/")[0]
            status = f"{response.status_code} {response.reason_phrase}"
            return kind(f"{self._url} answered {status}." + (to and f" Try --to {to}"))


def _packed(path: Path) -> tuple[str, bytes]:
    """Give the name and the bytes to send: a file as it is, and a folder as a zip."""
    path = path.resolve()
    try:
        if path.is_dir():
            return f"{path.name}.zip", _zipped(path)
    except LoadError as error:
        raise CompeteError(f"{path} cannot be sent: {error}.") from None
    return path.name, read_bytes(path, limit=MOST_UNPACKED)


def _zipped(folder: Path) -> bytes:
    """Zip all but what the server would leave out, such as `.git` or a virtual environment."""
    files, executables = {}, set()
    with ArchiveReader() as reader:
        for member in without_clutter(reader.members(folder)):
            member.check()
            if member.is_vendored or not is_document(member.name):
                files[member.path] = reader.data(member)
                if member.runs:
                    executables.add(member.path)
    return zipped(files, executables=executables)
