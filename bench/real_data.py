"""Quality on real tables, classes and anomalies, in the folders of the directory that CLUSTERING_DATA names."""

import csv
import gzip
import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from database import Database
from datasets import Array, fashion_images, fashion_labels
from measure import Case, Row, duration
from sklearn import datasets
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, average_precision_score, roc_auc_score

TABLES = ("adult", "credit", "hotel", "ames")
UCI_CLASSES = ("ecoli", "ionosphere", "statlog", "wine")
TEXTS = ("banking77", "clinc150", "bbc", "agnews")
MOST_ROWS = 6000
FITS = ("gmm", "pca", "factor", "ica", "spectral", "hdbscan", "dbscan", "isomap", "lle", "umap", "topic", "anomaly")


def folder(name: str) -> Path:
    return Path(os.environ["CLUSTERING_DATA"]) / name


def read_csv(path: Path) -> tuple[list[str], list[list[str]]]:
    with gzip.open(path, "rt") as file:
        header, *rows = csv.reader(file)
    return header, rows


def column_type(cells: list[str]) -> str:
    for name, dtype in ("float8", "f8"), ("date", "datetime64[D]"):
        try:
            np.array([cell for cell in cells if cell], dtype)
        except ValueError:
            continue
        return name
    return "text"


def create(db: Database, table: str, header: list[str], types: list[str], rows: list[list[str]]) -> None:
    db.run(f"CREATE TABLE {table} (id int, {', '.join(f'{n} {t}' for n, t in zip(header, types, strict=True))})")
    with db.connection.cursor().copy(f"COPY {table} FROM STDIN".encode()) as copy:
        for number, row in enumerate(rows):
            copy.write_row([number, *(cell or None for cell in row)])


def spoil(rows: list[list[str]], types: list[str]) -> list[list[str]]:
    """A tenth of the cells NULL, one 9999 in each column of numbers, and a fifth of the text in capitals and spaces."""
    random = np.random.default_rng(0)
    cells = np.array(rows, object)
    for column, kind in zip(cells.T, types, strict=True):
        if kind == "text":
            shouted = random.random(len(column)) < 0.2
            column[shouted] = [f" {cell.upper()} " for cell in column[shouted]]
        column[random.random(len(column)) < 0.1] = ""
        if kind == "float8":
            column[random.integers(len(column))] = "9999"
    return [list(row) for row in cells]


def load_table(db: Database, name: str) -> str:
    """Also makes a spoiled copy."""
    if not db.exists(f"real_{name}"):
        header, rows = read_csv(folder("tables") / f"{name}.csv.gz")
        types = [column_type(list(cells)) for cells in zip(*rows, strict=True)]
        create(db, f"real_{name}", header, types, rows)
        create(db, f"spoiled_{name}", header, types, spoil(rows, types))
    return f"real_{name}"


def table_quality(name: str, db: Database) -> Row:
    load_table(db, name)
    fit = f"SELECT kmeans_agg(t, %s::int, %s::jsonb) FROM real_{name} t"
    options = [{"seed": seed, "k_max": k_max} for seed in range(5) for k_max in (30, 100, 200)]
    models = [db.value(fit, [None, json.dumps(each)]) for each in options]
    chosen = [db.info(model)["k"] for model in models]
    least = db.value("SELECT min(share) FROM unnest(%b::bytea[]) m, cluster_centers(m)", [models])
    clean = db.value(fit, [5, "{}"])
    refit = f"SELECT kmeans_agg(t, NULL, (SELECT jsonb_build_object('init', %b::bytea))) FROM spoiled_{name} t"
    agreement = f"""SELECT adjusted_rand_agg(cluster_assign(%b, t), cluster_assign(%b, s))
                    FROM real_{name} t JOIN spoiled_{name} s USING (id)"""
    return {
        "k chosen": f"{min(chosen)} to {max(chosen)}",
        "structure": db.info(models[1])["structure"],
        "least cluster": f"{least:.1%}",
        "spoiled against clean": f"{db.value(agreement, [clean, db.value(refit, [clean])]):.2f}",
    }


def standardized(rows: Array) -> Array:
    varying = rows[:, np.ptp(rows, axis=0) > 0].astype("f8")
    return np.asarray((varying - varying.mean(axis=0)) / varying.std(axis=0))


def labelled_rows(name: str, most: int | None = MOST_ROWS) -> tuple[Array, Array]:
    if name in UCI_CLASSES:
        stored = np.load(folder("classes") / f"{name}.npz")
        return standardized(stored["X"]), stored["y"]
    if name == "iris":
        return standardized(datasets.load_iris().data), datasets.load_iris().target
    if name == "digits":
        return datasets.load_digits().data, datasets.load_digits().target
    if name == "fashion":
        return fashion_images("train")[:most], fashion_labels("train")[:most]
    header, rows = read_csv(folder("text") / f"{name}.csv.gz")
    counts = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform([row[header.index("text")] for row in rows])
    vectors = TruncatedSVD(256, random_state=0).fit_transform(counts)
    lengths = np.linalg.norm(vectors, axis=1)
    kept = np.random.default_rng(0).permutation(np.flatnonzero(lengths > 1e-9))[:most]
    return (vectors[kept] / lengths[kept, None]).astype("f4"), np.array([row[0] for row in rows])[kept]


def numbered(db: Database, table: str, rows: Array) -> str:
    if not db.exists(table):
        db.run(f"CREATE TABLE {table} (id int, v {'real' if rows.itemsize == 4 else 'float8'}[])")
        with db.connection.cursor().copy(f"COPY {table} FROM STDIN".encode()) as copy:
            for number, row in enumerate(rows.tolist()):
                copy.write_row([number, row])
    return table


def scores(db: Database, table: str, fit: str, scorer: str) -> Array:
    return np.array(db.value(f"SELECT array_agg({scorer}((SELECT {fit} FROM {table}), v) ORDER BY id) FROM {table}"))


def class_quality(db: Database) -> Row:
    indexes = {}
    for name in (*UCI_CLASSES, "iris", "digits", "fashion", *TEXTS):
        rows, labels = labelled_rows(name)
        clusters = scores(db, numbered(db, f"classes_{name}", rows), "kmeans_agg(v)", "cluster_assign")
        indexes[name] = adjusted_rand_score(labels, clusters)
    indexes["mean"] = np.mean(list(indexes.values()))
    return {name: f"{index:.2f}" for name, index in indexes.items()}


def anomaly_quality(fit: str, db: Database) -> Row:
    found = []
    for path in sorted(folder("anomalies").glob("*.npz")):
        stored = np.load(path)
        table = numbered(db, f"anomalies_{path.stem.replace('.', '_')}", standardized(stored["X"]))
        strangeness = scores(db, table, f"{fit}(v)", "anomaly_score")
        found.append([measure(stored["y"], strangeness) for measure in (roc_auc_score, average_precision_score)])
    area, precision = np.mean(found, axis=0)
    return {"mean ROC AUC": f"{area:.3f}", "mean average precision": f"{precision:.3f}"}


def tables() -> Iterator[Case]:
    if "CLUSTERING_DATA" in os.environ:
        yield from (Case(name, partial(table_quality, name)) for name in TABLES)


def default_fit(function: str, db: Database) -> Row:
    query = f"SELECT length({function}(t)) FROM {{}} t"
    return {name: duration(db.timed(query.format(load_table(db, name)))[0]) for name in TABLES}


def default_fits() -> Iterator[Case]:
    if "CLUSTERING_DATA" in os.environ:
        for function in "kmeans_agg", *(f"{method}_fit" for method in FITS):
            yield Case(function, partial(default_fit, function))


def classes() -> Iterator[Case]:
    if "CLUSTERING_DATA" in os.environ:
        yield Case("adjusted Rand index with k chosen", class_quality)


def anomalies() -> Iterator[Case]:
    if "CLUSTERING_DATA" in os.environ:
        for fit in "anomaly_fit", "pca_fit", "kmeans_agg", "gmm_fit":
            yield Case(fit, partial(anomaly_quality, fit))
