"""nearest_neighbors against pynndescent, duplicate_group on planted pairs, and how their time grows."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module

import datasets
import numpy as np
from database import Database
from datasets import Array, Dataset, draw_topics
from measure import SEEDS, Case, Row, duration, speed_up, time_peer

K = 15
CHECKED_ROWS = 1000
PLANTED_PAIRS = 2000
RADIUS = 0.05
NEAREST = f"nearest_neighbors(id, v, {K}) OVER ()"
DUPLICATES = f"""duplicate_group(v, {RADIUS}, '{{"metric": "cosine"}}') OVER ()"""


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def draw_twins(random: np.random.Generator, rows: int, width: int) -> Array:
    """Each of the first PLANTED_PAIRS rows has a twin among the next as many, anywhere within the radius."""
    vectors = draw_topics(random, rows, width)
    originals = vectors[:PLANTED_PAIRS]
    aside = random.standard_normal(originals.shape)
    aside = unit(aside - np.sum(aside * originals, axis=1, keepdims=True) * originals)
    cosines = 1 - random.uniform(0, 0.999 * RADIUS, (PLANTED_PAIRS, 1))
    vectors[PLANTED_PAIRS : 2 * PLANTED_PAIRS] = cosines * originals + np.sqrt(1 - cosines**2) * aside
    return vectors


def vectors(rows: int, width: int, twins: bool = False) -> Dataset:
    return Dataset(
        f"{'twins' if twins else 'topics'}_{rows}_{width}",
        f"{datasets.count_name(rows)} x {width} unit vectors",
        partial(draw_twins if twins else draw_topics, rows=rows, width=width),
    )


def time_window(db: Database, dataset: Dataset, call: str, keep: str) -> tuple[float, dict[int, object]]:
    """The median time, and the results of the rows that meet the condition `keep`."""
    query = f"SELECT id, found FROM (SELECT id, {call} AS found FROM {db.load_numbered(dataset)}) s WHERE {keep}"
    runs = [db.timed(query) for _ in SEEDS]
    return float(np.median([seconds for seconds, _ in runs])), {row[0]: row[1] for row in runs[0][1]}


def true_neighbors(rows: Array) -> Array:
    squares = np.einsum("ij,ij->i", rows, rows)
    found = []
    for part in np.array_split(np.arange(CHECKED_ROWS), 20):
        distances = squares - 2 * rows[part] @ rows.T
        distances[np.arange(len(part)), part] = np.inf
        found.append(np.argpartition(distances, K)[:, :K].copy())
    return np.vstack(found)


def recall(truth: Array, found: Array) -> float:
    return float(np.mean([np.isin(true, found[row]).mean() for row, true in enumerate(truth)]))


def our_neighbors(db: Database, dataset: Dataset) -> tuple[float, Array]:
    seconds, found = time_window(db, dataset, NEAREST, f"id < {CHECKED_ROWS}")
    return seconds, np.array([found[row] for row in range(CHECKED_ROWS)])


def race(dataset: Dataset, db: Database) -> Row:
    rows = dataset.rows()
    truth = true_neighbors(rows)
    seconds, found = our_neighbors(db, dataset)

    def descend(part: Array, seed: int) -> Array:
        # Each row is its own first neighbor there.
        index = import_module("pynndescent").NNDescent(part, n_neighbors=K + 1, random_state=seed, n_jobs=-1)
        return np.asarray(index.neighbor_graph[0])

    descend(rows[:5000], 0)  # It compiles on its first call.
    peer = time_peer(partial(descend, rows), partial(recall, truth))
    return {
        "ours": duration(seconds),
        "pynndescent": duration(peer.seconds),
        **speed_up(peer.seconds, seconds),
        "our recall": f"{recall(truth, found):.3f}",
        "its recall": f"{peer.quality:.3f}",
    }


def against_peer() -> Iterator[Case]:
    for dataset in (datasets.FASHION, vectors(200_000, 768)):
        yield Case(dataset.title, partial(race, dataset))


def find_twins(dataset: Dataset, db: Database) -> tuple[float, Row]:
    seconds, groups = time_window(db, dataset, DUPLICATES, "found IS NOT NULL")
    pairs = sum(row in groups and groups[row] == groups.get(row + PLANTED_PAIRS) for row in range(PLANTED_PAIRS))
    return seconds, {"planted pairs found": f"{pairs / PLANTED_PAIRS:.2%}", "other rows": str(len(groups) - 2 * pairs)}


def duplicates() -> Iterator[Case]:
    dataset = vectors(100_000, 256, twins=True)

    def run(db: Database) -> Row:
        seconds, found = find_twins(dataset, db)
        return {"time": duration(seconds), **found}

    yield Case(dataset.title, run)


def growth() -> Iterator[Case]:
    small, large = (vectors(rows, 384, twins=True) for rows in (100_000, 1_000_000))

    def compare(before: float, after: float, quality: str) -> Row:
        times = {"100k x 384": duration(before), "1M x 384": duration(after), "ratio": f"{after / before:.1f}"}
        return {**times, "found at 1M": quality}

    def nearest(db: Database) -> Row:
        before = our_neighbors(db, small)[0]
        after, found = our_neighbors(db, large)
        return compare(before, after, f"{recall(true_neighbors(large.rows()), found):.2%}")

    def twins(db: Database) -> Row:
        before = find_twins(small, db)[0]
        after, found = find_twins(large, db)
        return compare(before, after, found["planted pairs found"])

    yield Case("nearest_neighbors", nearest)
    yield Case("duplicate_group", twins)
