"""Motifs with their supports and their links to classes, as tables with the best first."""

from dataclasses import dataclass

import dask
import numpy as np
from dask.delayed import Delayed

from distgraph.io.tables import Columns, take
from distgraph.learn.enrichment import enrichment, fisher_p, weighted_bonferroni
from distgraph.motifs.catalogue import Catalogue
from distgraph.motifs.forest import ABSENT
from distgraph.motifs.populations import Populations
from distgraph.motifs.positions import Positions
from distgraph.pipeline.core.tasks import once, summed
from distgraph.settings.motifs import SIZE_CEILING, MotifOptions

ALPHA = 0.05
#: With no more classes than this, each gets a column of supports.
_MOST_CLASS_COLUMNS = 30


def by_support(table: Columns) -> Columns:
    return take(table, np.lexsort((-table["size"], -table["support"])))


def plain_table(blocks: list[Delayed], catalogue: Delayed, groups: np.ndarray) -> Delayed:
    """Each motif with the structures and groups that hold it, in the catalogue's order."""
    return dask.delayed(_plain)(catalogue, summed(_count_all, blocks, [catalogue, once(groups)]))


def _count_all(block: Positions, shared: tuple[Catalogue, np.ndarray]) -> np.ndarray:
    catalogue, groups = shared
    every = np.ones(len(groups), bool)
    return np.stack([catalogue.supports(block, every, units) for units in (None, groups)])


def _plain(catalogue: Catalogue, counts: np.ndarray) -> Columns:
    support, groups = counts
    return {
        "motif": catalogue.names(),
        "size": catalogue.sizes,
        "support": support,
        "groups": groups,
    }


@dataclass(frozen=True, eq=False)
class Contrast:
    """Which rows are compared, to tell whether a motif is tied to a class."""

    classes: Populations
    labelled: np.ndarray  #: a mask of the rows with a label, in a mined class or not
    tested: np.ndarray  #: a mask of one labelled row from each group of relatives
    options: MotifOptions

    @classmethod
    def of(
        cls,
        classes: Populations,
        labelled: np.ndarray,
        groups: np.ndarray,
        lengths: np.ndarray,
        options: MotifOptions,
    ) -> Contrast:
        """A group is tested by its longest member, so that copies and its size change nothing."""
        rows = np.flatnonzero(labelled)
        rows = rows[np.argsort(-lengths[rows], kind="stable")]
        tested = np.zeros(len(groups), bool)
        tested[rows[np.unique(groups[rows], return_index=True)[1]]] = True
        return cls(classes, labelled, tested, options)

    @property
    def class_groups(self) -> np.ndarray:
        roots = self.classes.roots[self.tested]
        return np.bincount(roots[roots != ABSENT], minlength=len(self.classes.sizes))

    @property
    def class_columns(self) -> list[str]:
        labels = self.classes.labels
        return [] if labels is None or len(labels) > _MOST_CLASS_COLUMNS else labels.tolist()


def class_tables(
    blocks: list[Delayed], catalogue: Delayed, plain: Delayed, contrast: Contrast
) -> Delayed:
    """The table of motifs, each with its best class, and the table of every class's motifs."""
    shared = [catalogue, once(contrast)]
    counts = (
        summed(count, blocks, shared) for count in (_count_motifs, _count_entries, _count_any)
    )
    return dask.delayed(_class_tables)(shared, plain, *counts)


def _count_motifs(block: Positions, shared: tuple[Catalogue, Contrast]) -> np.ndarray:
    catalogue, contrast = shared
    members = (contrast.classes.roots == root for root in range(len(contrast.class_columns)))
    masks = contrast.labelled, contrast.tested, *members
    return np.stack([catalogue.supports(block, mask) for mask in masks])


def _count_entries(block: Positions, shared: tuple[Catalogue, Contrast]) -> np.ndarray:
    catalogue, contrast = shared
    roots = np.where(contrast.tested, contrast.classes.roots, ABSENT)
    return catalogue.growth.forest.tally(block, roots)[catalogue.entries]


def _count_any(block: Positions, shared: tuple[Catalogue, Contrast]) -> np.ndarray:
    return block.occurrences(shared[0].tree.depth)


def _class_tables(
    shared: tuple[Catalogue, Contrast],
    plain: Columns,
    motif_counts: np.ndarray,
    tested_inside: np.ndarray,
    occurrences: np.ndarray,
) -> tuple[Columns, Columns]:
    catalogue, contrast = shared
    assert contrast.classes.labels is not None
    motifs, roots = catalogue.entry_motifs, catalogue.entry_populations
    labelled, tested, *by_class = motif_counts
    entries = take(plain, motifs)
    inside, class_sizes = catalogue.entry_supports, contrast.classes.sizes[roots]
    ratio, gap = enrichment(inside, class_sizes, labelled[motifs], contrast.labelled.sum())
    p = fisher_p(tested_inside, contrast.class_groups[roots], tested[motifs], contrast.tested.sum())
    adjusted = weighted_bonferroni(p, _weights(entries, occurrences, contrast))
    entries |= {
        "label": contrast.classes.labels.astype(object)[roots],
        "class_size": class_sizes,
        "class_support": inside,
        "enrichment": ratio,
        "p": p,
        "p_adjusted": adjusted,
        "significant": adjusted < ALPHA,
    }
    order = np.lexsort((roots, motifs, -entries["size"], -gap, adjusted))
    best = order[np.sort(np.unique(motifs[order], return_index=True)[1])]
    columns = zip(contrast.class_columns, by_class, strict=True)
    supports = {f"support_{label}": counts[motifs[best]] for label, counts in columns}
    return take(entries, best) | supports, take(entries, order)


def _weights(entries: Columns, occurrences: np.ndarray, contrast: Contrast) -> np.ndarray:
    """Each hypothesis's share of the error rate, with no regard to which structure has which label.

    Every motif that occurs at all is a candidate for every class. Sizes and classes share equally;
    within a size, a motif gets its support over the occurrences of all motifs of that size.
    """
    smallest, largest = contrast.options.motif_sizes
    families = (min(largest or SIZE_CEILING, SIZE_CEILING) - smallest + 1) * len(
        contrast.classes.sizes
    )
    return entries["support"] / occurrences[entries["size"]] / families
