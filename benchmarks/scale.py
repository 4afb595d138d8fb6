"""`run` with labels on synthetic sets of growing size, on a local cluster.

    python -m benchmarks.scale 1200 12000 100000 [--workers 2]
    python -m benchmarks.scale --growth --plot docs/images/scale.png

Each measurement is kept in the cache, and the plot draws all that are there.
"""

import argparse
import json
import os
import socket
import socketserver
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import distgraph
from benchmarks.measure import memory_peaks, run_distgraph
from benchmarks.synthetic import synthetic_set
from distgraph.cluster.clients import local_client
from distgraph.io.sources import list_sources
from distgraph.seeds import generator
from tests.shared_data import CACHE, data_set

KEPT = CACHE / "scale"
GROWTH_SIZES = (160, 320, 640, 1280, 2560)


def measure(size, workers):
    inputs, labels = synthetic_set(size)
    for source in list_sources(inputs).sources:  # Else only the first of two runs reads the disk.
        Path(source.location).read_bytes()
    with (
        local_client(workers) as client,
        counting_relay(client.cluster.scheduler.port) as (address, received),
        tempfile.TemporaryDirectory(dir=CACHE) as folder,
        memory_peaks(os.getpid()) as peaks,
    ):
        out, started = Path(folder), time.process_time()
        cost = run_distgraph("run", inputs, "--labels", labels, "--scheduler", address, "-o", out)
        return {
            "size": size,
            "workers": workers,
            "wall": cost.wall,
            "client_cpu": cost.cpu,
            "client_mb": cost.client_mb,
            "worker_mb": max(peaks[pid] for pid in client.run(os.getpid).values()),
            "scheduler_mb": peaks[os.getpid()],
            "scheduler_cpu": time.process_time() - started,
            "tasks": client.cluster.scheduler.n_tasks,
            "to_client_mb": sum(received) / 1e6,
            "store_mb": _megabytes(out / "store"),
            "model_mb": _megabytes(out / "model"),
            "report_mb": (out / "report.html").stat().st_size / 1e6,
            "stages": json.loads((out / "run.json").read_text())["timings"],
        }


def _megabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*")) / 1e6


@contextmanager
def counting_relay(port):
    """An address that leads to a loopback port, and the sizes of all that comes back from it."""
    received = []

    def pump(source, sink, sizes):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            while data := source.recv(1 << 20):
                sizes.append(len(data))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as far:
                threading.Thread(target=pump, args=(self.request, far, []), daemon=True).start()
                pump(far, self.request, received)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"tcp://127.0.0.1:{server.server_address[1]}", received
        server.shutdown()


def dictionary_growth():
    """Distinct graphlets, and ant-motifs in 1% of the structures, as a collection grows."""
    real = sorted(
        path for name in ("scop40mini", "scope-folds") for path in data_set(name).iterdir()
    )
    generator(0, "growth").shuffle(real)
    growth = []
    for size in GROWTH_SIZES:
        for kind, inputs in (("real", real[:size]), ("synthetic", synthetic_set(size)[0])):
            graphlets = distgraph.mine_graphlets(inputs, kind="both", null_graphs=1, groups="none")
            kinds = graphlets.graphlets["kind"].value_counts().to_dict()
            motifs = distgraph.mine_motifs(graphlets, min_support=0.01, groups="none").motifs
            counts = {f"{name} graphlets": count for name, count in kinds.items()}
            growth.append({"size": size, "set": kind, **counts, "motifs at 1%": len(motifs)})
            print(growth[-1])
    return growth


def plot(path):
    import pandas as pd
    from matplotlib.figure import Figure

    runs = pd.DataFrame(json.loads(each.read_text()) for each in KEPT.glob("run-*-2.json"))
    runs = runs.set_index("size").sort_index()
    stages = pd.DataFrame(runs["stages"].tolist(), runs.index)
    growth = pd.read_json(KEPT / "growth.json").pivot(index="size", columns="set")
    figure = Figure((13, 5.2), layout="constrained")
    times, memory, sizes = figure.subplots(1, 3)
    stages[stages.iloc[-1].nlargest(9).index].plot(ax=times, marker="o", title="Wall seconds")
    parts = {"client": "client_mb", "worker": "worker_mb", "sent to the client": "to_client_mb"}
    pd.DataFrame({name: runs[column] for name, column in parts.items()}).plot(
        ax=memory, marker="o", title="Megabytes"
    )
    for (pattern, kind), counts in growth.items():
        colour = f"C{list(growth.columns.levels[0]).index(pattern)}"
        style = "o-" if kind == "real" else "o:"
        sizes.plot(counts, style, color=colour, label=f"{pattern}, {kind}")
    sizes.set_title("Distinct patterns")
    for axes in (times, memory, sizes):
        axes.set(
            xscale="log", yscale="log", xlabel="domains" if axes is sizes else "synthetic domains"
        )
        axes.tick_params(which="minor", labelbottom=False)
        axes.legend(
            fontsize=8, frameon=False, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.15)
        )
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--growth", action="store_true", help="measure how dictionaries grow")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    KEPT.mkdir(parents=True, exist_ok=True)
    for size in options.sizes:
        text = json.dumps(measure(size, options.workers), indent=1)
        (KEPT / f"run-{size}-{options.workers}.json").write_text(text)
        print(text)
    if options.growth:
        (KEPT / "growth.json").write_text(json.dumps(dictionary_growth()))
    if options.plot:
        plot(options.plot)
