"""umap_fit and umap_project against umap-learn."""

import hashlib
import time
from collections.abc import Iterator
from functools import partial

import datasets
import numpy as np
from database import Database, copy_records
from datasets import FASHION_TEST, Array, Dataset
from measure import Case, Row, duration, speed_up
from sklearn.neighbors import NearestNeighbors

NEIGHBORS = 15
VOTERS = 10
JUDGED_ROWS = 5000
RECORD_HEADER_BYTES = 6


def nearest(rows: Array, queries: Array, skipped: int) -> Array:
    search = NearestNeighbors(n_neighbors=NEIGHBORS + skipped).fit(rows)
    return np.asarray(search.kneighbors(queries[:JUDGED_ROWS], return_distance=False)[:, skipped:])


def judge(found: Array, truth: Array, labels: Array, wanted: Array) -> tuple[float, float]:
    """The share of the true neighbors that a map keeps, and how often its neighbors vote for the right label."""
    kept = np.mean([len(np.intersect1d(a, b)) for a, b in zip(found, truth, strict=True)]) / NEIGHBORS
    votes = [np.bincount(labels[row[:VOTERS]]).argmax() for row in found]
    return float(kept), float(np.mean(votes == wanted[: len(votes)]))


def our_places(db: Database, dataset: Dataset) -> Array:
    """In the order of the dataset's rows, which a table does not keep."""
    query = f"SELECT md5(array_send(v)), umap_project((SELECT model FROM map), v) FROM {db.load(dataset)}"
    places = {row[0]: row[1] for row in db.run(query)}
    sent = (copy_records(row[np.newaxis])[RECORD_HEADER_BYTES:] for row in dataset.rows())
    return np.array([places[hashlib.md5(array).hexdigest()] for array in sent])


def against_peer(new_rows: bool, db: Database) -> Row:
    import umap  # It compiles for seconds, which other sections need not wait for.

    rows, labels = datasets.FASHION.rows(), datasets.fashion_labels("train")
    umap.UMAP().fit(rows[:5000]).transform(rows[5000:5200])
    start = time.perf_counter()
    peer = umap.UMAP().fit(rows)
    peer_seconds = time.perf_counter() - start
    db.run("DROP TABLE IF EXISTS map")
    seconds, _ = db.timed(f"CREATE TABLE map AS SELECT umap_fit(v) AS model FROM {db.load(datasets.FASHION)}")
    places = our_places(db, datasets.FASHION)

    queries, wanted, placed, peer_placed = rows, labels, places, peer.embedding_
    if new_rows:
        queries, wanted = FASHION_TEST.rows(), datasets.fashion_labels("t10k")
        peer.transform(queries[:200])
        start = time.perf_counter()
        peer_placed = peer.transform(queries)
        peer_seconds = time.perf_counter() - start
        seconds = db.seconds(f"SELECT count(umap_project((SELECT model FROM map), v)) FROM {db.load(FASHION_TEST)}")
        placed = our_places(db, FASHION_TEST)

    skipped = 0 if new_rows else 1
    truth = nearest(rows, queries, skipped)
    kept, accuracy = judge(nearest(places, placed, skipped), truth, labels, wanted)
    peer_kept, peer_accuracy = judge(nearest(peer.embedding_, peer_placed, skipped), truth, labels, wanted)
    return {
        "ours": duration(seconds),
        "umap-learn": duration(peer_seconds),
        **speed_up(peer_seconds, seconds),
        "neighbors kept": f"{kept:.3f} against {peer_kept:.3f}",
        "label accuracy": f"{accuracy:.3f} against {peer_accuracy:.3f}",
    }


def cases() -> Iterator[Case]:
    yield Case(datasets.FASHION.title, partial(against_peer, False))
    yield Case(FASHION_TEST.title, partial(against_peer, True))
