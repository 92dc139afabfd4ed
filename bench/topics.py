"""Topic models: speed on Fashion-MNIST and on made embeddings, and quality on labelled sets.

The texts come from the directory that CLUSTERING_DATA names. EVoC is raced if it can be imported.
"""

import importlib
import importlib.util
import os
from collections.abc import Iterator
from functools import partial

import numpy as np
from database import Database
from datasets import FASHION, Array, Dataset, topical
from measure import Case, Row, duration, fact, speed_up, time_ours, time_peer
from real_data import TEXTS, labelled_rows
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

MOST_FASHION_ROWS = 20_000
WARM_UP_ROWS = 5_000


def fit_query(db: Database, dataset: Dataset) -> str:
    return f"SELECT topic_fit(v, NULL, OPTIONS) FROM {db.load_numbered(dataset)}"


def race(dataset: Dataset, db: Database) -> Row:
    ours = time_ours(db, fit_query(db, dataset), lambda models: len(models[0]) / dataset.rows().nbytes)
    row = {"topic_fit": duration(ours.seconds), "model / vectors": f"{ours.quality:.3f}"}
    if importlib.util.find_spec("evoc") is None:
        return row
    evoc = importlib.import_module("evoc")
    vectors = dataset.rows() / np.linalg.norm(dataset.rows(), axis=1, keepdims=True)
    evoc.EVoC().fit_predict(vectors[:WARM_UP_ROWS])
    peer = time_peer(lambda _: evoc.EVoC().fit_predict(vectors), lambda _: 0)
    return row | {"EVoC": duration(peer.seconds)} | speed_up(peer.seconds, ours.seconds)


def growth(db: Database) -> Row:
    small, large = (time_ours(db, fit_query(db, topical(rows, 384)), fact(db, "k")) for rows in (100_000, 1_000_000))
    return {"topic_fit": f"{duration(large.seconds)}, {large.seconds / small.seconds:.1f} times that on 100k"}


def labelled_sets() -> Iterator[tuple[Array, Array]]:
    for name in "digits", "fashion", *TEXTS:
        yield labelled_rows(name, MOST_FASHION_ROWS if name == "fashion" else None)


def scores(db: Database, vectors: Array, labels: Array) -> list[float]:
    db.run("CREATE TEMP TABLE labelled (id int, v real[])")
    with db.connection.cursor().copy("COPY labelled FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["int4", "float4[]"])
        for row in enumerate(vectors.tolist()):
            copy.write_row(row)

    def topics(model: bytes, level: int) -> list[int]:
        query = "SELECT cluster_assign(%b, v, %s::int) FROM labelled ORDER BY id"
        return [topic for (topic,) in db.run(query, [model, level])]

    chosen, told = (db.value("SELECT topic_fit(v, %s::int) FROM labelled", [n]) for n in (None, len(set(labels))))
    levels = [topics(chosen, level + 1) for level in range(db.info(chosen)["levels"])]
    default = levels[db.info(chosen)["default_level"] - 1]
    given = topics(told, db.info(told)["default_level"])
    db.run("DROP TABLE labelled")
    information = partial(adjusted_mutual_info_score, labels)
    best = max(map(information, levels))
    return [information(default), adjusted_rand_score(labels, default), information(given), best]


def quality(db: Database) -> Row:
    means = np.mean([scores(db, vectors, labels) for vectors, labels in labelled_sets()], axis=0)
    names = "AMI", "Rand index", "AMI, true n", "AMI, best level"
    return {name: f"{mean:.3f}" for name, mean in zip(names, means, strict=True)}


def speed_cases() -> Iterator[Case]:
    yield from (Case(dataset.title, partial(race, dataset)) for dataset in (FASHION, topical(200_000, 768)))
    yield Case("1M x 384", growth)


def quality_cases() -> Iterator[Case]:
    if "CLUSTERING_DATA" in os.environ:
        yield Case("means over the labelled sets", quality)
