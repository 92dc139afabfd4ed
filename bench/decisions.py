"""Rules, bounded clusters, stability, anomalies and imputation: their quality on real data, and their speed."""

import json
import os
from collections.abc import Iterator
from functools import partial

import datasets
import numpy as np
import real_data
from database import Database
from measure import Case, Row, duration, time_peer
from scipy import optimize, sparse
from sklearn.ensemble import IsolationForest
from sklearn.metrics import f1_score
from sklearn.tree import DecisionTreeClassifier

MAINLAND = """SELECT longitude, latitude, 1 + id * 7919 % 100 AS weight FROM real_zipcodes
              WHERE longitude BETWEEN -125 AND -66 AND latitude BETWEEN 24 AND 50"""
ANOMALY_FITS = ("anomaly_fit", "kmeans_agg", "gmm_fit", "topic_fit", "pca_fit", "factor_fit", "ica_fit")


def rules(name: str, db: Database) -> Row:
    """Each label gets a tree of its own, with six splits, on numbers and one-hot categories."""
    table = real_data.load_table(db, name)
    clusters = f"cluster_assign((SELECT kmeans_agg(t, 5) FROM {table} t), t)"
    labelled = db.derive(f"{table}_labelled", f"SELECT t.*, {clusters} AS segment FROM {table} t")
    seconds, found = db.timed(f"SELECT precision, recall FROM unnest((SELECT rules_agg(t, segment) FROM {labelled} t))")
    _, *columns, labels = (np.array(cells, object) for cells in zip(*db.run(f"TABLE {labelled}"), strict=True))
    parts = []
    for cells in columns:
        if any(isinstance(cell, str) for cell in cells):
            parts += [cells == value for value in set(cells)]
        else:
            parts.append(np.array([cell.toordinal() if hasattr(cell, "toordinal") else cell for cell in cells], float))
    rows = np.column_stack(parts)
    tree = DecisionTreeClassifier(max_leaf_nodes=7, random_state=0)
    scores = [f1_score(labels == label, tree.fit(rows, labels == label).predict(rows)) for label in range(1, 6)]
    ours = [2 * precision * recall / (precision + recall) for precision, recall in found]
    return {
        "time": duration(seconds),
        "mean F1": f"{np.mean(ours):.3f}",
        "the trees'": f"{np.mean(scores):.3f}",
        "least lead on one cluster": f"{min(np.subtract(ours, scores)):.3f}",
    }


def territories(metric: str, weight: str, db: Database) -> Row:
    real_data.load_table(db, "zipcodes")
    table = db.derive("mainland", MAINLAND)
    options = json.dumps({"balance": True, "metric": metric})
    seconds, [(model,)] = db.timed(
        f"SELECT kmeans_agg(ARRAY[longitude, latitude], 12, %s, {weight}) FROM {table}", [options]
    )
    totals = f"SELECT sum({weight}) AS total FROM {table} GROUP BY cluster_assign(%b, ARRAY[longitude, latitude])"
    least, most = db.run(f"SELECT min(total), max(total) FROM ({totals}) s", [model])[0]
    return {"time": duration(seconds), "result": f"totals from {least:,} to {most:,}"}


def against_linear_program(db: Database) -> Row:
    dataset, k = datasets.blobs(1200, 2, 5, 3), 8
    model = db.value(f"""SELECT kmeans_agg(v, {k}, '{{"balance": true}}') FROM {db.load(dataset)}""")
    centers = np.array(db.value("SELECT array_agg(center) FROM cluster_centers(%b)", [model]))
    costs = ((dataset.rows()[:, None] - centers) ** 2).sum(axis=2)
    count = len(costs)
    sums = sparse.vstack([sparse.kron(sparse.eye(count), np.ones(k)), sparse.kron(np.ones(count), sparse.eye(k))])
    best = optimize.linprog(costs.ravel(), A_eq=sums, b_eq=[1] * count + [count / k] * k).fun
    return {"result": f"{db.info(model)['sse'] / best:.6f} of the least SSE"}


def against_plain_fit(dataset: datasets.Dataset, call: str, options: dict[str, object], db: Database) -> Row:
    query = f"SELECT {call} FROM {db.load(dataset)}"
    seconds, plain = db.seconds(query, [json.dumps(options)], 3), db.seconds(query, ["{}"], 3)
    return {"time": duration(seconds), "result": f"{seconds / plain:.1f} plain fits"}


def against_postgis(degrees: float, db: Database) -> Row:
    real_data.load_table(db, "zipcodes")
    table = db.derive("mainland", MAINLAND)
    db.run("CREATE EXTENSION IF NOT EXISTS postgis")
    theirs = f"SELECT ST_ClusterKMeans(ST_Point(longitude, latitude), 1, {degrees}) OVER () AS c FROM {table}"
    peer_seconds, [(count,)] = db.timed(f"SELECT count(DISTINCT c) FROM ({theirs}) s")
    ours = f"SELECT model_info(kmeans_agg(ARRAY[longitude, latitude], NULL, %s)) -> 'k' FROM {table}"
    seconds, [(k,)] = db.timed(ours, [json.dumps({"max_radius": degrees})])
    return {"time": duration(seconds), "result": f"{k} clusters; PostGIS has {count} in {duration(peer_seconds)}"}


def against_forest(db: Database) -> Row:
    dataset = datasets.blobs(1_000_000, 10, 8, 2)
    table = db.load(dataset)
    seconds = db.seconds(f"SELECT sum(anomaly_score((SELECT anomaly_fit(v) FROM {table}), v)) FROM {table}", runs=3)
    rows = dataset.rows()
    peer = time_peer(lambda seed: IsolationForest(random_state=seed).fit(rows).score_samples(rows), lambda _: 0).seconds
    return {"time": duration(seconds), "result": f"{peer / seconds:.1f}x scikit-learn's isolation forest"}


def many_anomaly_models(db: Database) -> Row:
    """Even rows are fitted, and odd rows of the same groups are fresh."""
    rows = f"SELECT row_number() OVER ()::int AS n, v FROM {db.load(datasets.EIGHT)}"
    table = db.derive("eight_numbered", f"SELECT n / 200 AS grp, n % 2 = 0 AS fitted, v FROM ({rows}) s")
    fits = f"CREATE TABLE watchers AS SELECT grp, anomaly_fit(v) AS model FROM {table} WHERE fitted GROUP BY grp"
    seconds, _ = db.timed(fits)
    flagged = "avg((anomaly_percentile(model, v) > 0.99)::int)"
    share = db.value(f"SELECT {flagged} FROM {table} JOIN watchers USING (grp) WHERE NOT fitted")
    db.run("DROP TABLE watchers")
    return {"time": duration(seconds), "result": f"{share:.2%} of fresh rows pass the 99th percentile"}


def explanations(fit: str, db: Database) -> Row:
    """Each of 100 rows has each column in turn set ten deviations out, or to an unseen category."""
    table = real_data.load_table(db, "credit")
    model = db.value(f"SELECT {fit}(t) FROM {table} t")
    columns = "SELECT column_name::text, data_type::text FROM information_schema.columns WHERE table_name = %s"
    shares = []
    for column, kind in db.run(f"{columns} AND column_name <> 'id'", [table]):
        far = "'unseen'" if kind == "text" else f"(SELECT avg({column}) + 10 * stddev({column}) FROM {table})"
        row = f"to_jsonb(t) || jsonb_build_object('{column}', {far})"
        first = f"SELECT feature FROM anomaly_explain(%b, {row}) LIMIT 1"
        shares.append(
            float(db.value(f"SELECT avg((({first}) = '{column}')::int) FROM {table} t WHERE id < 100", [model]))
        )
    return {"result": f"the changed column comes first in {np.mean(shares):.1%}"}


def imputation(fit: str, db: Database) -> Row:
    table = real_data.load_table(db, "ames")
    hide = """jsonb_populate_record(t, CASE WHEN id % 5 = 0 THEN '{"gr_liv_area": null}'::jsonb ELSE '{}' END)"""
    hidden = db.derive("ames_hidden", f"SELECT h.* FROM {table} t, {hide} h")
    error = f"(impute((SELECT {fit} FROM {hidden} h), h)).gr_liv_area - t.gr_liv_area"
    seconds, [(rmse,)] = db.timed(
        f"SELECT sqrt(avg(({error}) ^ 2)) FROM {hidden} h JOIN {table} t USING (id) WHERE id % 5 = 0"
    )
    return {"time": duration(seconds), "result": f"RMSE {rmse:.0f}"}


def rule_cases() -> Iterator[Case]:
    if "CLUSTERING_DATA" in os.environ:
        yield from (Case(name, partial(rules, name)) for name in ("adult", "credit", "hotel"))


def cluster_cases() -> Iterator[Case]:
    million = datasets.blobs(1_000_000, 2, 20, 10)
    yield Case(
        f"balance: {million.title}, k=50",
        partial(against_plain_fit, million, "kmeans_agg(v, 50, %s)", {"balance": True}),
    )
    yield Case("balance: 1,200 x 2, k=8, against a linear program", against_linear_program)
    for function in "kmeans_agg", "gmm_fit":
        for dataset in datasets.blobs(2000, 4, 5, 3), datasets.MIXTURE_8:
            case = partial(against_plain_fit, dataset, f"{function}(v, 5, %s)", {"stability": True})
            yield Case(f"stability of {function}: {dataset.title}, k=5", case)
    if "CLUSTERING_DATA" not in os.environ:
        return
    for metric in "euclidean", "haversine":
        for title, weight in ("count", "1"), ("weight", "weight"):
            yield Case(
                f"balance: 12 territories of ZIP codes, {metric}, by {title}", partial(territories, metric, weight)
            )
    for degrees in 8, 2, 0.5:
        yield Case(f"max_radius: ZIP codes within {degrees} degrees", partial(against_postgis, degrees))


def anomaly_cases() -> Iterator[Case]:
    yield Case("anomaly_fit and anomaly_score: 1M x 10", against_forest)
    yield Case("anomaly_fit: 10,000 groups of 100 x 8", many_anomaly_models)
    if "CLUSTERING_DATA" not in os.environ:
        return
    yield from (Case(f"anomaly_explain on credit: {fit}", partial(explanations, fit)) for fit in ANOMALY_FITS)
    for fit in "pca_fit(h)", "kmeans_agg(h, 5)", "anomaly_fit(h)":
        yield Case(f"impute a fifth of Ames's living areas: {fit}", partial(imputation, fit))
