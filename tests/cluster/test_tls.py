import asyncio

import pytest
from distributed import Security
from distributed.comm import CommClosedError, connect, listen

import distgraph.cluster.tls  # noqa: F401

pytest.importorskip("cryptography")


async def break_one_then_use_another():
    security, accepted = Security.temporary(), asyncio.Queue()
    arguments = security.get_connection_args("client")
    async with listen(
        "tls://127.0.0.1", accepted.put, **security.get_listen_args("worker")
    ) as host:
        leaving, left = await connect(host.contact_address, **arguments), await accepted.get()
        staying, kept = await connect(host.contact_address, **arguments), await accepted.get()
        leaving.abort()
        with pytest.raises(CommClosedError):
            for _ in range(100):
                await left.write("anyone there?")
                await asyncio.sleep(0.01)
        heard = asyncio.ensure_future(kept.read())
        await asyncio.sleep(0.01)
        await staying.write("still here")
        try:
            return await heard
        finally:
            staying.abort()
            kept.abort()


def test_a_broken_connection_spares_the_others():
    assert asyncio.run(break_one_then_use_another()) == "still here"
