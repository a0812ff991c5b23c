"""The library's shots, grouped by what they show."""

from dataclasses import dataclass

import numpy as np

from cutspec.compiler.pace import SIGHT_SECONDS
from cutspec.runtime.library.library import Floats, Library, Mask, edges_of
from cutspec.runtime.library.windows import Windows

MOST_CLUSTERS = 30
MOST_SIGHTS = 2000
"""Past this many, an even sample is clustered, and the rest join the nearest of it."""
WIDEST = 0.24
"""The greatest cosine distance within a cluster. In a library of much the same pictures it is less."""
CENTRAL = 3


@dataclass(frozen=True, eq=False)
class Cluster:
    """Cells that look alike. A sight is a shot, or some seconds of a long one."""

    cells: Mask
    centre: Floats
    """Its mean embedding."""
    central: Windows
    """The sights nearest to that."""


def find_clusters(library: Library) -> list[Cluster]:
    """The largest first. A long take counts as several sights, since it may wander from one thing to another."""
    from scipy.cluster.hierarchy import fcluster, linkage

    number = library.run + ((library.start - library.run_bounds[0]) // SIGHT_SECONDS).astype(int) * len(library)
    first, last = edges_of(np.where(library.in_footage, number, -1))
    sight_of = np.repeat(np.arange(len(first)), last + 1 - first)
    usable = np.flatnonzero(library.in_footage[first])
    sights = Windows(library, library.start[first], library.end[last], first, last)[usable]
    vectors = sights.embedding
    sample = vectors[:: len(vectors) // MOST_SIGHTS + 1]
    labels = np.zeros(len(vectors), int)
    if len(sample) > 1:
        distances = np.maximum(1 - sample @ sample.T, 0)[np.triu_indices(len(sample), 1)]
        widest = np.clip(np.median(distances), WIDEST / 3, WIDEST)
        labels = fcluster(linkage(distances, "complete"), widest, "distance")[(vectors @ sample.T).argmax(axis=1)]
    takes = np.unique(sights.shot, return_inverse=True, return_counts=True)
    sizes = np.bincount(labels, np.sqrt((sights.end - sights.start) / takes[2][takes[1]]))
    clusters = []
    for label in np.argsort(-sizes, kind="stable")[: min(MOST_CLUSTERS, np.count_nonzero(sizes))]:
        members = np.flatnonzero(labels == label)
        centre = vectors[members].mean(axis=0)
        central = members[np.argsort(-vectors[members] @ centre, kind="stable")[:CENTRAL]]
        clusters.append(Cluster(np.isin(sight_of, usable[members]), centre, sights[central]))
    return clusters
