"""Receiving an upload. It streams to a temporary file, and is refused as early as it can be."""

import asyncio
import errno
import logging
from collections import defaultdict
from collections.abc import AsyncGenerator
from contextlib import suppress

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from compete.hosting.submissions import TooLargeError
from compete.platform.errors import CompeteError, InputError
from compete.platform.store.connection import DiskFullError
from compete.platform.store.contest import Participant, Status
from compete.web.hosting.access import Access, Visit

log = logging.getLogger(__name__)

PATH = "/api/submissions"

_ENVELOPE = 16 << 10
"""Bytes allowed for multipart's headers."""
_SECONDS_OF_SILENCE = 30
_SECONDS_TO_DISCARD = 5


class Uploads:
    def __init__(self, access: Access, *, most_bytes: int) -> None:
        self._access, self._most_bytes = access, most_bytes
        # One at a time for each participant, which bounds the temporary files.
        self._turns: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def receive(self, request: Request) -> Response:
        try:
            who = await self._access.visit(request, self._uploader)
            async with self._turns[who.id]:
                submission = await self._store(request)
        except (HTTPException, InputError):
            await _discard(request)
            raise
        except (CompeteError, OSError) as error:
            log.warning("An upload could not be stored: %s", error)
            await _discard(request)
            raise HTTPException(507, _why_not_stored(error)) from None
        return JSONResponse({"id": submission, "status": Status.CHECKING}, status_code=202)

    def _uploader(self, visit: Visit) -> Participant:
        visit.account().require_may_upload()
        length = visit.request.headers.get("content-length", "0")
        if len(length) > 18 or int(length) > self._most_bytes + _ENVELOPE:
            raise TooLargeError(self._most_bytes)
        return visit.who

    async def _store(self, request: Request) -> int:
        how = "Send multipart/form-data, with one file in the field `file`."
        if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            raise InputError(how)
        parser = MultiPartParser(request.headers, self._chunks(request), max_files=1, max_fields=8)
        try:
            form = await parser.parse()
        except InputError:
            raise
        except (MultiPartException, ValueError):
            raise InputError(how) from None
        try:
            if not isinstance(upload := form.get("file"), UploadFile):
                raise InputError(how)
            return await self._access.visit(
                request, lambda visit: visit.account().receive(upload.filename or "", upload.file)
            )
        finally:
            await form.close()

    async def _chunks(self, request: Request) -> AsyncGenerator[bytes, None]:
        size, stream = 0, request.stream()
        try:
            while chunk := await asyncio.wait_for(anext(stream), _SECONDS_OF_SILENCE):
                if (size := size + len(chunk)) > self._most_bytes + _ENVELOPE:
                    raise TooLargeError(self._most_bytes)
                yield chunk
        except (TimeoutError, ClientDisconnect):
            raise InputError("The upload stopped before its end.") from None


async def _discard(request: Request) -> None:
    """Read the rest for a moment. A client that is still sending would not hear the refusal."""
    if "expect" in request.headers:
        return
    with suppress(TimeoutError, RuntimeError, ClientDisconnect):  # RuntimeError: it has been read.
        async with asyncio.timeout(_SECONDS_TO_DISCARD):
            async for _ in request.stream():
                pass


def _why_not_stored(error: Exception) -> str:
    """Explain a failure to a participant, without the paths that the error names."""
    is_full = isinstance(error, DiskFullError) or getattr(error, "errno", 0) == errno.ENOSPC
    cause = "The server's disk is full" if is_full else "The server cannot write to its disk"
    return f"{cause}, so the upload was not stored. Tell the organiser, and try again later."
