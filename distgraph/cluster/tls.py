"""Importing this keeps one broken TLS connection from breaking the others of its process.

CPython leaves a broken pipe in OpenSSL's error queue, and the thread's next wait on a healthy
connection then fails with it (python/cpython#148594). So a worker that left would take others, or
the client, with it.
"""

import ssl
from contextlib import suppress

from tornado.iostream import IOStream, SSLIOStream

_SPARE_CONTEXT = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _close_and_clear_errors(stream: SSLIOStream) -> None:
    IOStream.close_fd(stream)
    # No call is meant for emptying the queue, but this failure does it.
    with suppress(ssl.SSLError):
        _SPARE_CONTEXT.set_ciphers("no such cipher")


SSLIOStream.close_fd = _close_and_clear_errors  # type: ignore[method-assign, assignment]
