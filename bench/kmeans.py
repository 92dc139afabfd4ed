"""k-means against scikit-learn, scikit-learn-intelex and faiss."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import datasets
import faiss
import numpy as np
import sklearn.cluster
import sklearn.metrics
import sklearnex.cluster
from database import Database
from datasets import Array, Dataset
from measure import Case, Outcome, Row, duration, fact, speed_up, time_ours, time_peer

PEERS = {"scikit-learn": sklearn.cluster.KMeans, "intelex": sklearnex.cluster.KMeans}


def sse_of(rows: Array, centers: Array, weights: Array | None = None) -> float:
    _, distances = sklearn.metrics.pairwise_distances_argmin_min(rows, centers.astype(rows.dtype))
    return float(np.sum(distances.astype(np.float64) ** 2 * (1 if weights is None else weights)))


def time_peers(parts: list[Array], k: int, weights: Array | None = None) -> dict[str, Outcome]:
    def fit(peer: Any, seed: int) -> list[Array]:
        return [peer(k, random_state=seed).fit(rows, sample_weight=weights).cluster_centers_ for rows in parts]

    def quality(centers: list[Array]) -> float:
        return sum(sse_of(rows, found, weights) for rows, found in zip(parts, centers, strict=True))

    return {name: time_peer(partial(fit, peer), quality) for name, peer in PEERS.items()}


def time_faiss(rows: Array, k: int) -> Outcome:
    narrow = rows.astype(np.float32)

    def fit(seed: int) -> Array:
        model = faiss.Kmeans(rows.shape[1], k, seed=seed)
        model.train(narrow)
        return np.asarray(model.centroids)

    return time_peer(fit, partial(sse_of, rows))


def compare(ours: Outcome, peers: dict[str, Outcome]) -> Row:
    fastest = min(peer.seconds for peer in peers.values())
    relative = ours.quality / peers["scikit-learn"].quality
    return {
        "ours": duration(ours.seconds),
        **{name: duration(peer.seconds) for name, peer in peers.items()},
        **speed_up(fastest, ours.seconds),
        "SSE ratio": f"{relative:.4f}",
    }


def time_query(db: Database, table: str, k: int) -> Outcome:
    return time_ours(db, f"SELECT kmeans_agg(v, {k}, OPTIONS) FROM {table}", fact(db, "sse"))


def plain(dataset: Dataset, k: int, db: Database) -> Row:
    ours = time_query(db, db.load(dataset), k)
    return compare(ours, time_peers([dataset.rows()], k))


def with_faiss(dataset: Dataset, k: int, db: Database) -> Row:
    ours = time_query(db, db.load(dataset), k)
    peers = time_peers([dataset.rows()], k)
    sampled = time_faiss(dataset.rows(), k)
    relative = sampled.quality / peers["scikit-learn"].quality
    return compare(ours, peers) | {"faiss (SSE ratio)": f"{duration(sampled.seconds)} ({relative:.2f})"}


def grouped(db: Database) -> Row:
    rows = f"SELECT (row_number() OVER (ORDER BY ctid) - 1)::int / 100 AS grp, v FROM {db.load(datasets.GROUPS)}"
    query = f"SELECT kmeans_agg(v, 3, OPTIONS) FROM {db.derive('grouped', rows)} GROUP BY grp"
    return compare(time_ours(db, query, fact(db, "sse")), time_peers(np.split(datasets.GROUPS.rows(), 10_000), 3))


def headline() -> Iterator[Case]:
    for dataset, k in [
        (datasets.PLANE, 100),
        (datasets.EIGHT, 16),
        (datasets.THIRTY_TWO, 64),
        (datasets.FASHION, 10),
        (datasets.FASHION, 256),
        (datasets.EMBEDDINGS, 256),
    ]:
        yield Case(f"{dataset.title}, k={k}", partial(with_faiss, dataset, k))
    yield Case(f"{datasets.GROUPS.title}, k=3", grouped)


def named_rows(db: Database) -> Row:
    rows = datasets.EIGHT.rows()
    ours = time_ours(db, f"SELECT kmeans_agg(t, 16, OPTIONS) FROM {db.as_columns(datasets.EIGHT)} t", fact(db, "sse"))
    return compare(ours, time_peers([rows / rows.std(axis=0, ddof=1)], 16))


def cosine(db: Database) -> Row:
    """The peers have no cosine, so both sides' centers are judged as Euclidean ones, on unit vectors."""
    dataset = datasets.EMBEDDINGS_256
    query = f"SELECT kmeans_agg(v, 64, OPTIONS) FROM {db.load(dataset)}"

    def quality(models: list[bytes]) -> float:
        return float(
            db.value(
                "SELECT sum((size - 1) * stddev ^ 2) FROM cluster_centers(%s) JOIN cluster_profile(%s) USING (cluster)",
                models * 2,
            )
        )

    return compare(time_ours(db, query, quality, {"metric": "cosine"}), time_peers([dataset.rows()], 64))


def weighted(db: Database) -> Row:
    query = f"SELECT kmeans_agg(v, 16, OPTIONS, abs(v[1])) FROM {db.load(datasets.EIGHT)}"
    rows = datasets.EIGHT.rows()
    return compare(time_ours(db, query, fact(db, "sse")), time_peers([rows], 16, np.abs(rows[:, 0])))


def chosen_k(db: Database) -> Row:
    """The peers are told k."""
    query = f"SELECT kmeans_agg(v, NULL, OPTIONS) FROM {db.load(datasets.THIRTY_TWO)}"
    return compare(time_ours(db, query, fact(db, "sse")), time_peers([datasets.THIRTY_TWO.rows()], 64))


def with_setting(name: str, value: str, case: Callable[[Database], Row], db: Database) -> Row:
    db.run(f"SET pg_unsupervised.{name} = '{value}'")
    row = case(db)
    db.run("RESET ALL")
    return row


def variants() -> Iterator[Case]:
    eight = datasets.EIGHT
    yield Case(f"named columns: {eight.title}, k=16", named_rows)
    yield Case(f"weights: {eight.title}, k=16", weighted)
    yield Case(
        f"spilled, at 32 MB: {eight.title}, k=16",
        partial(with_setting, "work_mem", "32MB", partial(plain, eight, 16)),
    )
    yield Case(f"AVX2 only: {eight.title}, k=16", partial(with_setting, "simd", "avx2", partial(plain, eight, 16)))
    yield Case(f"cosine: {datasets.EMBEDDINGS_256.title}, k=64", cosine)
    yield Case(f"k chosen: {datasets.THIRTY_TWO.title}", chosen_k)
    for dataset in datasets.UNIFORM, datasets.LOGNORMAL:
        yield Case(f"{dataset.title}, k=16", partial(plain, dataset, 16))
    yield Case(f"{datasets.SKEWED.title}, k=60", partial(plain, datasets.SKEWED, 60))
    yield Case(f"{datasets.FASHION_TEST.title}, k=150", partial(plain, datasets.FASHION_TEST, 150))
    for rows, width, deviation in (300_000, 3, 10), (200_000, 21, 1), (50_000, 130, 0.5):
        dataset = datasets.blobs(rows, width, 40, deviation)
        for k in 2, 40, 1000:
            yield Case(f"{dataset.title}, k={k}", partial(plain, dataset, k))
