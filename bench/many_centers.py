"""k-means with thousands of centers, as for a vector index.

SUPERKMEANS names a shared library around SuperKMeans, which is then raced. It must export
void train(const float* rows, size_t count, size_t width, size_t k, bool hierarchical, float* centers).
"""

import ctypes
import os
import time
from collections.abc import Iterator
from functools import partial

import datasets
import numpy as np
from database import Database
from datasets import Array, Dataset
from kmeans import sse_of
from measure import Case, Row, duration


def run_peer(rows: Array, k: int, hierarchical: bool) -> tuple[float, float]:
    centers = np.empty((k, rows.shape[1]), np.float32)
    train = ctypes.CDLL(os.environ["SUPERKMEANS"]).train
    start = time.perf_counter()
    train(rows.ctypes, *map(ctypes.c_size_t, (*rows.shape, k)), hierarchical, centers.ctypes)
    return time.perf_counter() - start, sse_of(rows, centers)


def race(dataset: Dataset, k: int, db: Database) -> Row:
    """One run each. In brackets is the SSE over that of our default."""
    table = db.load_numbered(dataset)
    runs = {}
    models = {}
    for title, options in ("ours", "{}"), ("quick", '{"effort": "quick"}'):
        seconds, [(models[title],)] = db.timed(f"SELECT kmeans_agg(v, {k}, %s) FROM {table}", [options])
        centers = db.run("SELECT center FROM cluster_centers(%b)", [models[title]])
        runs[title] = seconds, sse_of(dataset.rows(), np.array([center for (center,) in centers], np.float32))
    if "SUPERKMEANS" in os.environ:
        runs["SuperKMeans, all rows"] = run_peer(dataset.rows(), k, False)
        runs["hierarchical"] = run_peer(dataset.rows(), k, True)
    scoring, _ = db.timed(f"SELECT sum(cluster_assign(%b, v)) FROM {table} WHERE id < 20000", [models["ours"]])
    return {title: f"{duration(seconds)} ({sse / runs['ours'][1]:.3f})" for title, (seconds, sse) in runs.items()} | {
        "scoring a row": duration(scoring / 20000)
    }


def cases() -> Iterator[Case]:
    embeddings = datasets.topical(200_000, 768)
    for dataset, k in (datasets.FASHION, 1000), (embeddings, 1000), (embeddings, 4000):
        yield Case(f"{dataset.title}, k={k:,}", partial(race, dataset, k))
