"""Files behind a URL, through fsspec."""

import contextlib
from collections.abc import Iterator
from typing import IO, Any

from distgraph.errors import DistgraphError, InputError, UsageError

_WEB = ("http://", "https://")
_EXTRAS = {"s3": "s3", "gs": "gcs", "gcs": "gcs"}
_SILENCE_SECONDS = 60
#: Stands for the size of a file on the web, which would take a request each to learn.
_TYPICAL_BYTES = 200_000


def _filesystem(url: str) -> tuple[Any, str]:
    import fsspec

    options: dict[str, Any] = {}
    if url.startswith(_WEB):
        import aiohttp

        # aiohttp would give up on any transfer after five minutes, and ignore proxy settings.
        patience = aiohttp.ClientTimeout(sock_connect=_SILENCE_SECONDS, sock_read=_SILENCE_SECONDS)
        options = {"client_kwargs": {"timeout": patience, "trust_env": True}, "block_size": 0}
    try:
        return fsspec.url_to_fs(url, **options)
    except (ImportError, ValueError) as error:
        extra = _EXTRAS.get(url.partition(":")[0])
        fix = f"pip install 'distgraph[{extra}]' here and on the workers" if extra else error
        raise UsageError(f"cannot open {url}: {fix}") from None


@contextlib.contextmanager
def opened(url: str) -> Iterator[IO[bytes]]:
    filesystem, path = _filesystem(url)
    try:
        with filesystem.open(path, "rb") as stream:
            yield stream
    except DistgraphError:
        raise
    except Exception as error:  # Each kind of storage has exceptions of its own.
        cause = error.__cause__ or error
        reason = "not found" if isinstance(cause, FileNotFoundError) else cause
        raise InputError(f"cannot be fetched: {str(reason) or type(cause).__name__}") from None


def list_files(url: str) -> dict[str, int]:
    """The size of each file that a URL stands for: itself, those below it or those it matches."""
    filesystem, path = _filesystem(url)
    web = url.startswith(_WEB)
    if web and "*" not in url and not url.endswith("/"):
        return {url: _TYPICAL_BYTES}
    try:
        found = (filesystem.glob if "*" in path else filesystem.find)(path, detail=True)
    except Exception as error:
        raise InputError(f"cannot be listed: {error}") from None
    if list(found) == [path]:
        return {url: found[path]["size"] or _TYPICAL_BYTES}
    return {
        name if web else filesystem.unstrip_protocol(name): details["size"] or _TYPICAL_BYTES
        for name, details in found.items()
        if details["type"] == "file"
    }
