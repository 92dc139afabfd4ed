"""Quality on labelled sets of Gagolewski's benchmark suite, in the directory that CLUSTERING_DATA names."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from database import Database
from datasets import Array, Dataset
from measure import Case, Row
from sklearn.cluster import HDBSCAN, KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score

KMEANS_SETS = ("s1", "s2", "s3", "s4", "a1", "a2", "a3", "unbalance", "d31", "r15", "birch1", "birch2")
SHAPE_SETS = ("jain", "spiral", "flame", "aggregation", "compound", "pathbased", "chainlink", "atom", "lsun", "target")
SEEDS = 20


def read(name: str, part: str) -> Array:
    return np.loadtxt(Path(os.environ["CLUSTERING_DATA"]) / f"{name}.{part}.gz")


def load(db: Database, name: str) -> tuple[str, Array, Array]:
    rows = read(name, "data")
    return db.load(Dataset(f"set_{name}", name, lambda _: rows)), rows, read(name, "labels")


def hits(name: str, db: Database) -> Row:
    """A hit is within 0.1% of the SSE that Lloyd's algorithm reaches from the true means."""
    table, rows, labels = load(db, name)
    means = np.array([rows[labels == label].mean(axis=0) for label in np.unique(labels)])
    k = len(means)
    bar = 1.001 * KMeans(k, init=means, tol=0).fit(rows).inertia_
    query = f"SELECT model_info(kmeans_agg(v, %s::int, jsonb_build_object('seed', %s::int))) FROM {table}"
    peer_hits = sum(KMeans(k, random_state=seed).fit(rows).inertia_ <= bar for seed in range(SEEDS))
    return {
        "k": str(k),
        "hits": f"{sum(db.value(query, [k, seed])['sse'] <= bar for seed in range(SEEDS))}/{SEEDS}",
        "scikit-learn's": f"{peer_hits}/{SEEDS}",
        "k chosen": str(db.value(query, [None, 0])["k"]),
    }


def assignments(db: Database, table: str, call: str) -> list[int]:
    query = f"SELECT cluster_assign((SELECT {call} FROM {table}), v) FROM {table} ORDER BY ctid"
    return [cluster for (cluster,) in db.run(query)]


def shapes(db: Database) -> Row:
    scores = []
    for name in SHAPE_SETS:
        table, rows, labels = load(db, name)
        k = len(np.unique(labels))
        found = [
            assignments(db, table, f"spectral_fit(v, {k})"),
            SpectralClustering(k, affinity="nearest_neighbors", random_state=0).fit_predict(rows),
            assignments(db, table, "hdbscan_fit(v)"),
            HDBSCAN().fit_predict(rows),
        ]
        scores.append([adjusted_rand_score(labels, each) for each in found])
    columns = ("spectral_fit", "scikit-learn's spectral", "hdbscan_fit", "scikit-learn's HDBSCAN")
    return {column: f"{mean:.3f}" for column, mean in zip(columns, np.mean(scores, axis=0), strict=True)}


def kmeans_sets() -> Iterator[Case]:
    if "CLUSTERING_DATA" in os.environ:
        yield from (Case(name, partial(hits, name)) for name in KMEANS_SETS)


def shape_sets() -> Iterator[Case]:
    if "CLUSTERING_DATA" in os.environ:
        yield Case("mean adjusted Rand index on ten sets", shapes)
