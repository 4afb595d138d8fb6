"""A running command: its structures, its labels, its cluster and its output."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import dask.bag as db
import numpy as np
from dask.base import unpack_collections

from distgraph.cluster.guard import Guard
from distgraph.cluster.progress import Update, show_progress
from distgraph.cluster.runner import Runner, open_runner
from distgraph.errors import DistgraphError, UsageError
from distgraph.io.sources import Inputs, list_sources
from distgraph.io.store import Layer, Shard, Store
from distgraph.io.tables import write_table
from distgraph.learn.labels import Labels
from distgraph.pipeline.core.collection import Collection
from distgraph.pipeline.core.groups import named_groups, sequence_groups
from distgraph.pipeline.core.ingest import Intake
from distgraph.pipeline.core.layers import ensure_layer
from distgraph.pipeline.core.output import Output, PathLike, open_output
from distgraph.pipeline.core.results import Results
from distgraph.pipeline.core.tasks import bag_of
from distgraph.settings.common import Common
from distgraph.wording import counted

__all__ = ["Inputs", "Job", "PathLike", "Results"]

#: From about this many domains on, worker processes repay the seconds that they take to start.
_LARGE = 3000
_LARGE_FOR = {"run": 1000}
_CAUSES_SHOWN = 3


class Job(Output):
    """What each stage of a command works with. A *row* is a position in `ids`."""

    collection: Collection

    def __init__(self, results: Results, settings: Any, store: Store, runner: Runner) -> None:
        super().__init__(results)
        self.settings = settings
        #: A folder that all workers reach, emptied when the job ends.
        self.scratch = store.scratch
        self._runner = runner
        self._guard = Guard(store.scratch, settings.timeout if runner.remote else None)
        self._ensured: set[str] = set()
        self._progress: Update | None = None

    @classmethod
    @contextmanager
    def open(
        cls, command: str, inputs: Inputs, out: PathLike | None, settings: Common
    ) -> Iterator[Job]:
        """Read the inputs into the store; on a good end, write the tables and commit the store."""
        with open_output(command, out, settings) as output:
            intake = Intake(list_sources(inputs, skip=output.out), settings.split_chains)
            store = Store(output.out / "store")
            store.create()
            load = intake.estimate_load(_LARGE_FOR.get(command, _LARGE))
            with open_runner(settings, load, store.scratch, intake.sample_paths()) as runner:
                job = cls(output.results, settings, store, runner)
                read, _ = job.compute("Reading structures", *intake.tasks(store, job._guard))
                items = intake.combine(read)
                job._begin(Collection(items, store))
                yield job
            output.on_success.append(lambda: store.commit(items))

    @property
    def ids(self) -> list[str]:
        return self.collection.ids

    @property
    def shards(self) -> list[Shard]:
        return self.collection.shards

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([item.residues for item in self.collection.usable])

    @cached_property
    def labels(self) -> Labels | None:
        """The labels given or, failing that, those that the files carry."""
        if not hasattr(self.settings, "labels"):
            return None
        given = self.settings.labels
        if given is None:
            carried = zip(self.ids, self.collection.usable, strict=True)
            given = {name: item.label for name, item in carried if item.label}
            if not given:
                return None
            self.say(f"Using the labels that {len(given):,} ASTRAL files carry.")
        from distgraph.io.labels import read_labels

        names, targets, parents = (
            self.settings.names,
            self.settings.targets,
            self.collection.parents,
        )
        labels, messages = read_labels(given, self.ids, names, targets, parents)
        for message in messages:
            self.finding(f"{message}.")
        return labels

    def require_labels(self, user: str | None = None) -> Labels:
        if self.labels is None:
            raise UsageError(
                f"{user or self.results.command} needs --labels, a table of id and label"
            )
        return self.labels

    @cached_property
    def groups(self) -> np.ndarray:
        """The group of relatives of each row, numbered from 0."""
        if self.settings.groups == "sequence":
            return self.compute("Grouping relatives", sequence_groups(self.shards))[0]
        return named_groups(self.settings.groups, self.collection, self.labels)

    def bag(self, shards: list[Shard] | None = None) -> db.Bag:
        """A bag with one shard in each partition."""
        return bag_of(self.shards if shards is None else shards)

    def select(self, rows: np.ndarray) -> list[Shard]:
        """The shards that hold some rows, narrowed to those."""
        wanted = np.zeros(len(self.ids), bool)
        wanted[rows] = True
        narrowed = (shard.take(np.flatnonzero(wanted[shard.rows])) for shard in self.shards)
        return [shard for shard in narrowed if len(shard)]

    def ensure(self, layer: Layer[Any]) -> None:
        """Build what the store lacks of a layer, and note the structures that it leaves out."""
        if layer.file_name not in self._ensured:
            tasks = self.bag().map(ensure_layer, layer, self._guard).flatten()
            (left_out,) = self.compute(f"Computing {layer.name}", tasks)
            for row, note in left_out:
                self.collection.add_note(row, note)
            if left_out:
                self.finding(
                    f"There are no {layer.name} for {counted(len(left_out), 'structure')}, "
                    "for the reasons in structures.tsv."
                )
            self.table("structures", self.collection.table())
            self._ensured.add(layer.file_name)

    def compute(self, label: str, *collections: Any) -> tuple[Any, ...]:
        """Compute Dask collections, or lists of them, wherever this job runs."""
        return self._run(label, collections, keep=False)

    def persist(self, label: str, *collections: Any) -> tuple[Any, ...]:
        """Compute Dask collections, and leave their results with the workers."""
        return self._run(label, collections, keep=True)

    @contextmanager
    def stage(self, label: str) -> Iterator[Update]:
        """Time and show all the computations in a block as one."""
        if self._progress:
            yield self._progress
            return
        try:
            with self.timed(label), show_progress(label) as self._progress:
                yield self._progress
        finally:
            self._progress = None

    def _run(self, label: str, nested: tuple[Any, ...], keep: bool) -> tuple[Any, ...]:
        collections, repack = unpack_collections(*nested)
        with self.stage(label) as update:
            return repack(self._runner.run(tuple(collections), keep, update, self._guard.deaths))

    def _begin(self, collection: Collection) -> None:
        self.collection = collection
        table = collection.table()
        if not collection.ids:
            # Beside good results the causes go in a file of their own.
            name = "structures-failed.tsv" if (self.out / "run.json").exists() else "structures.tsv"
            with self.writing(name) as path:
                write_table(table, path)
            causes = zip(table["source"][:_CAUSES_SHOWN], table["note"], strict=False)
            listed = "".join(f"\n  {source}: {note}" for source, note in causes)
            raise DistgraphError(f"no structure could be read; see {self.out / name}{listed}")
        self.table("structures", table)
        counts = collection.counts()
        others = " and ".join(f"{counts[s]:,} {s}" for s in ("skipped", "failed") if counts[s])
        self.finding(
            f"Read {counted(counts['ok'], 'structure')}"
            + (f"; {others}, for the reasons in structures.tsv." if others else ".")
        )
        # Labels that are bad, or missing where an option needs them, should stop the job now.
        if any(getattr(self.settings, name, None) for name in ("names", "targets")):
            self.require_labels("--names or --targets")
        elif getattr(self.settings, "labels", None) is not None:
            self.require_labels()
