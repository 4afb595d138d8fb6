"""Compressed streams, known by their first bytes, and reading within the limit on size."""

import bz2
import contextlib
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

from distgraph.errors import InputError
from distgraph.io import limits

_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}
MAGIC = tuple(_OPENERS)
_BLOCK = 2**18


@contextlib.contextmanager
def explaining_failures() -> Iterator[None]:
    """Turn what files, archives and decompressors raise into errors for the user."""
    try:
        yield
    except EOFError:
        raise InputError("truncated: the compressed data ends early") from None
    except (gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"damaged compressed data: {error}") from None
    except (tarfile.TarError, zipfile.BadZipFile) as error:
        raise InputError(f"damaged or truncated archive: {error}") from None
    except FileNotFoundError:
        raise InputError("no such file") from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}") from None


def decompressing(stream: IO[bytes], start: bytes) -> IO[bytes]:
    """The plain content of a stream whose first bytes are `start`."""
    for magic, opener in _OPENERS.items():
        if start.startswith(magic):
            return opener(stream, "rb")
    return stream


def plain_start(start: bytes) -> bytes:
    """As much as the start of a file decompresses to. For bzip2 that may be nothing."""
    try:
        return decompressing(io.BytesIO(start), start).read(max(len(start), 512))
    except EOFError, OSError, zlib.error, lzma.LZMAError:
        return b""


def size_fault(size: int) -> str:
    limit = limits.MAX_FILE_BYTES
    return f"larger than the limit of {limit >> 20} MiB for one file" if size > limit else ""


def check_size(size: int) -> None:
    if fault := size_fault(size):
        raise InputError(fault)


def read_limited(stream: IO[bytes], expected: int = _BLOCK) -> bytes:
    """All of a stream. With its size as `expected`, that takes one read and no copy."""
    check_size(expected)
    blocks: list[bytes] = []
    size = 0
    while block := stream.read(_BLOCK if blocks else expected + 1):
        blocks.append(block)
        size += len(block)
        check_size(size)
    return b"".join(blocks)


def decompress(data: bytes) -> bytes:
    if not data.startswith(MAGIC):
        return data
    with explaining_failures():
        return read_limited(decompressing(io.BytesIO(data), data))
