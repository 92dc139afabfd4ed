"""Gaussian mixtures against scikit-learn."""

from collections.abc import Iterator
from functools import partial

import datasets
from database import Database
from datasets import Dataset
from measure import Case, Row, duration, fact, speed_up, time_ours, time_peer
from sklearn.mixture import GaussianMixture


def mixture(dataset: Dataset, covariance: str, db: Database) -> Row:
    rows = dataset.rows()
    query = f"SELECT gmm_fit(v, 16, OPTIONS) FROM {db.load(dataset)}"
    ours = time_ours(db, query, fact(db, "log_likelihood"), {"covariance": covariance})
    peer = time_peer(
        lambda seed: GaussianMixture(16, covariance_type=covariance, random_state=seed).fit(rows),
        lambda fitted: float(fitted.score(rows)),
    )
    return {
        "ours": duration(ours.seconds),
        "scikit-learn": duration(peer.seconds),
        **speed_up(peer.seconds, ours.seconds),
        "log likelihood": f"{ours.quality:.5f}",
        "scikit-learn's": f"{peer.quality:.5f}",
    }


def cases() -> Iterator[Case]:
    for dataset, covariance in [
        (datasets.MIXTURE_8, "full"),
        (datasets.MIXTURE_8, "diag"),
        (datasets.MIXTURE_32, "full"),
    ]:
        yield Case(f"{dataset.title}, k=16, {covariance}", partial(mixture, dataset, covariance))
