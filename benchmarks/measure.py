"""Timing whole commands, and the yardstick that makes times comparable between machines."""

import functools
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from typing import NamedTuple

import gemmi
import psutil

from tests.shared_data import data_set


class Cost(NamedTuple):
    wall: float
    cpu: float  #: User and system seconds, children included.
    client_mb: float  #: Peak memory of the command's own process, without mapped files.
    worker_mb: float  #: The same for the largest child.

    def __str__(self):
        memory = max(self.client_mb, self.worker_mb)
        return f"{self.wall:.2f} s wall, {self.cpu:.2f} s CPU, {memory:.0f} MB"


@functools.cache
def yardstick():
    """Y: the CPU seconds that gemmi takes to parse the 1,350 files of scop40mini."""
    paths = sorted(map(str, data_set("scop40mini").iterdir()))
    rounds = []
    for _ in range(7):
        started = time.process_time()
        for path in paths:
            gemmi.read_pdb(path, max_line_length=72)  # Some have text in the charge column.
        rounds.append(time.process_time() - started)
    return min(rounds)


def run_distgraph(*arguments):
    """The cost of one `distgraph` command."""
    return run_command(sys.executable, "-m", "distgraph", *arguments)


def run_command(*command):
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
        with memory_peaks(process.pid) as peaks:
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{output.read()[-2000:]}")
    client = peaks.pop(process.pid, 0)
    return Cost(wall, usage.ru_utime + usage.ru_stime, client, max(peaks.values(), default=0))


@contextmanager
def memory_peaks(pid):
    """Yield the most megabytes seen so far in a process and in each descendant, by process id."""
    peaks, ended = {}, threading.Event()
    sampler = threading.Thread(target=_sample_memory, args=(pid, peaks, ended))
    sampler.start()
    try:
        yield peaks
    finally:
        ended.set()
        sampler.join()


def _sample_memory(pid, peaks, ended):
    started = time.perf_counter()
    # Looking costs milliseconds, which a long run on all cores would feel.
    while not ended.wait(min(0.05 + (time.perf_counter() - started) / 50, 0.5)):
        try:
            parent = psutil.Process(pid)
            for process in (parent, *parent.children(recursive=True)):
                memory = process.memory_info()
                megabytes = (memory.rss - getattr(memory, "shared", 0)) / 1e6
                peaks[process.pid] = max(peaks.get(process.pid, 0), megabytes)
        except psutil.NoSuchProcess:
            pass
