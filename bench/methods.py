"""Spectral and density clustering, manifolds, factors and sources against scikit-learn."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any
from unittest import mock

import datasets
import numpy as np
from database import Database
from datasets import Array, Dataset
from measure import Case, Row, duration, fact, speed_up, time_ours, time_peer
from scipy.stats import spearmanr
from sklearn.cluster import DBSCAN, HDBSCAN, SpectralClustering
from sklearn.decomposition import FactorAnalysis, FastICA
from sklearn.manifold import Isomap, LocallyLinearEmbedding
from sklearn.metrics import adjusted_rand_score

MOONS = datasets.moons(50_000)
Fit = Callable[[int], Any]


def fast_hdbscan(_: int) -> Any:
    """Its release 0.2.0 passes scikit-learn an argument under a name that scikit-learn has dropped."""
    with mock.patch("sklearn.utils.check_array", lambda rows, **_: np.asarray(rows)):
        return import_module("fast_hdbscan").HDBSCAN(min_cluster_size=50)


def scores(db: Database, dataset: Dataset, function: str, models: list[bytes]) -> Array:
    return np.array(
        [score for (score,) in db.run(f"SELECT {function}(%s, v) FROM {dataset.table} ORDER BY ctid", models)]
    )


def compare(
    db: Database,
    dataset: Dataset,
    call: str,
    our_quality: Callable[[list[bytes]], float],
    peer_fit: Fit,
    peer_quality: Callable[[Any], float],
    options: dict[str, int] | None = None,
) -> Row:
    ours = time_ours(db, f"SELECT {call} FROM {db.load(dataset)}", our_quality, options)
    peer = time_peer(peer_fit, peer_quality)
    return {
        "ours": duration(ours.seconds),
        "peer": duration(peer.seconds),
        **speed_up(peer.seconds, ours.seconds),
        "quality": f"{ours.quality:.3f}",
        "peer's": f"{peer.quality:.3f}",
    }


def moons(call: str, make: Fit, db: Database) -> Row:
    rows = MOONS.rows()

    def agreement(labels: Array) -> float:
        return float(adjusted_rand_score(np.arange(len(rows)) % 2, labels))

    make(0).fit(rows[:500])  # fast_hdbscan compiles itself at its first call.
    return compare(
        db,
        MOONS,
        call,
        lambda models: agreement(scores(db, MOONS, "cluster_assign", models)),
        lambda seed: make(seed).fit_predict(rows),
        agreement,
    )


def swiss_roll(method: str, make: Fit, db: Database) -> Row:
    dataset = datasets.SWISS_ROLL
    rows = dataset.rows()

    def unrolled(embedded: Array) -> float:
        return max(abs(float(spearmanr(np.hypot(rows[:, 0], rows[:, 2]), axis)[0])) for axis in embedded.T)

    return compare(
        db,
        dataset,
        f"{method}_fit(v, 2, OPTIONS)",
        lambda models: unrolled(scores(db, dataset, f"{method}_project", models)),
        lambda seed: make(seed).fit_transform(rows),
        unrolled,
    )


def factors(db: Database) -> Row:
    rows = datasets.FACTORS.rows()
    return compare(
        db,
        datasets.FACTORS,
        "factor_fit(v, 5, OPTIONS)",
        fact(db, "log_likelihood"),
        lambda seed: FactorAnalysis(5, random_state=seed).fit(rows),
        lambda fitted: float(fitted.score(rows)),
    )


def sources(db: Database) -> Row:
    dataset = datasets.SIGNALS
    truth = datasets.draw_signals(np.random.default_rng(datasets.SEED))

    def recovery(found: Array) -> float:
        return float(np.abs(np.corrcoef(truth.T, found.T)[:8, 8:]).max(axis=1).min())

    return compare(
        db,
        dataset,
        "ica_fit(v, 8, OPTIONS)",
        lambda models: recovery(scores(db, dataset, "ica_project", models)),
        lambda seed: FastICA(8, random_state=seed).fit(dataset.rows()),
        lambda fitted: recovery(fitted.transform(dataset.rows())),
    )


def against_peers() -> Iterator[Case]:
    spectral = partial(SpectralClustering, 2, affinity="nearest_neighbors")
    yield Case(
        "spectral, 50k moons", partial(moons, "spectral_fit(v, 2, OPTIONS)", lambda seed: spectral(random_state=seed))
    )
    yield Case("HDBSCAN, 50k moons", partial(moons, "hdbscan_fit(v, 50, OPTIONS)", lambda _: HDBSCAN(50)))
    yield Case(
        "the same, against fast_hdbscan",
        partial(moons, "hdbscan_fit(v, 50, OPTIONS)", fast_hdbscan),
    )
    yield Case("DBSCAN, 50k moons", partial(moons, "dbscan_fit(v, 0.03, OPTIONS)", lambda _: DBSCAN(0.03)))
    yield Case("Isomap, 5k swiss roll", partial(swiss_roll, "isomap", lambda _: Isomap(n_neighbors=10)))
    yield Case(
        "LLE, 5k swiss roll",
        partial(swiss_roll, "lle", lambda seed: LocallyLinearEmbedding(n_neighbors=12, random_state=seed)),
    )
    yield Case(f"factor analysis, {datasets.FACTORS.title}", factors)
    yield Case(f"ICA, {datasets.SIGNALS.title}", sources)


def large(function: str, db: Database) -> Row:
    inputs = datasets.moons(1_000_000), datasets.EMBEDDINGS_256
    seconds = {each.title: db.timed(f"SELECT length({function}(v)) FROM {db.load(each)}")[0] for each in inputs}
    return {title: duration(taken) for title, taken in seconds.items()}


def on_large_inputs() -> Iterator[Case]:
    for method in "spectral", "hdbscan", "dbscan", "isomap", "lle", "factor", "ica":
        yield Case(f"{method}_fit", partial(large, f"{method}_fit"))
