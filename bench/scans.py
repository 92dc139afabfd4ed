"""Streaming fits, sketches and scoring, in units of one scan of their table."""

from collections.abc import Iterator
from functools import partial

import datasets
import numpy as np
from database import Database
from datasets import Dataset
from measure import Case, Row, duration, time_peer
from sklearn.decomposition import PCA

TOTALS = {"cluster_assign": "sum", "pca_project": "count"}


def aggregate(dataset: Dataset, call: str, db: Database) -> Row:
    table = db.load(dataset)
    scan = db.scan_seconds(table)
    seconds = db.seconds(f"SELECT length({call}) FROM {table}")
    return {
        "ours": duration(seconds),
        "scan": duration(scan),
        "scans": f"{seconds / scan:.2f}",
    }


def streaming() -> Iterator[Case]:
    for dataset in datasets.PLANE, datasets.EIGHT, datasets.THIRTY_TWO:
        yield Case(f"pca_fit: {dataset.title}", partial(aggregate, dataset, "pca_fit(v, 2)"))
    yield Case(f"feature_sketch: {datasets.EIGHT.title}", partial(aggregate, datasets.EIGHT, "feature_sketch(v)"))


def wide_pca(dataset: Dataset, components: int, db: Database) -> Row:
    table = db.load(dataset)
    scan = db.scan_seconds(table)
    seconds = db.seconds(f"SELECT pca_fit(v, {components}) FROM {table}")
    peer = time_peer(lambda seed: PCA(components, random_state=seed).fit(dataset.rows()), lambda _: 0).seconds
    share = (seconds - scan) / peer
    return {
        "ours": duration(seconds),
        "scan": duration(scan),
        "scikit-learn": duration(peer),
        "time past the scan, over scikit-learn's": f"{share:.2f}",
    }


def wide() -> Iterator[Case]:
    for dataset, components in [
        (datasets.FASHION, 50),
        (datasets.EMBEDDINGS, 50),
        (datasets.EMBEDDINGS_3072, 2),
        (datasets.FEW_WIDE, 2),
    ]:
        yield Case(f"{dataset.title}, {components} components", partial(wide_pca, dataset, components))


def fit_call(function: str, features: str, k: int) -> str:
    return f"kmeans_agg({features}, {k})" if function == "cluster_assign" else f"pca_fit({features}, 2)"


def scoring_row(db: Database, scanned: str, direct: float | None, joined: float, join_alone: str) -> Row:
    """`join_alone` is the joined query with nothing scored: what PostgreSQL itself spends."""
    scan = db.scan_seconds(scanned)
    return {
        "scan": duration(scan),
        "literal, parameter or subquery": f"{direct / scan:.2f}" if direct else "",
        "CTE or join": f"{joined / scan:.2f}",
        "the join alone": f"{db.seconds(join_alone) / scan:.2f}",
    }


def one_model(dataset: Dataset, features: str, function: str, fit: str, db: Database) -> Row:
    """Each figure is the slowest of its ways to pass the model. `features` is v, or t for named columns."""
    table = db.load(dataset) if features == "v" else db.as_columns(dataset)
    models = db.derive(f"{table}_{fit.partition('(')[0]}", f"SELECT {fit} AS model FROM {table} t")
    model = db.value(f"SELECT model FROM {models}")

    def select(argument: str) -> str:
        return f"SELECT {TOTALS[function]}({function}({argument}, {features})) FROM {table} t"

    direct = max(
        db.seconds(select(f"'\\x{model.hex()}'::bytea")),
        db.seconds(select("%s"), [model]),
        db.seconds(select(f"(SELECT model FROM {models})")),
    )
    joined = max(
        db.seconds(f"WITH m AS (TABLE {models}) {select('model')}, m"), db.seconds(f"{select('model')}, {models}")
    )
    return scoring_row(
        db, dataset.table, direct, joined, f"SELECT count(model), count({features}) FROM {table} t, {models}"
    )


def many_models(function: str, db: Database) -> Row:
    table = db.derive("eight_grouped", f"SELECT (random() * 999)::int AS grp, v FROM {db.load(datasets.EIGHT)}")
    fits = f"SELECT grp, {fit_call(function, 'v', 16)} AS model FROM {table} GROUP BY 1"
    join = f"FROM {table} JOIN {db.derive(f'{table}_{function}', fits)} USING (grp)"
    joined = db.seconds(f"SELECT {TOTALS[function]}({function}(model, v)) {join}")
    return scoring_row(db, table, None, joined, f"SELECT count(model), count(v) {join}")


def against(db: Database, query: str, plain: str) -> Row:
    """`plain` reads what `query` needs, and scores nothing."""
    scan, seconds = db.seconds(plain), db.seconds(query)
    return {
        "scan": duration(scan),
        "literal, parameter or subquery": f"{seconds / scan:.2f}",
        "CTE or join": "",
        "the join alone": "",
    }


def against_sum(function: str, has_toasted_column: bool, db: Database) -> Row:
    table = db.as_columns(datasets.EIGHT)
    fit = f"SELECT {fit_call(function, 't', 16)} AS model FROM {table} t"
    models = db.derive(f"{table}_for_{function}", fit)
    if has_toasted_column:
        body = "SELECT string_agg(md5(g::text), '') FROM generate_series(1, 250) g"
        table = db.derive(f"{table}_toasted", f"SELECT *, ({body}) AS body FROM {table} LIMIT 100000")
    query = f"SELECT {TOTALS[function]}({function}((SELECT model FROM {models}), t)) FROM {table} t"
    return against(db, query, f"SELECT sum({' + '.join(f'c{j}' for j in range(1, 9))}) FROM {table}")


def looked_up(db: Database) -> Row:
    """Against scoring with a subquery, plus a function that looks up the model and only takes its length."""
    table = db.load(datasets.EMBEDDINGS)
    models = db.derive(f"{table}_large", f"SELECT kmeans_agg(v, 1200) AS model FROM (TABLE {table} LIMIT 2400) t")
    for name, result in ("assigned", "cluster_assign(model, v)"), ("measured", "length(model) + cardinality(v)"):
        db.run(f"""CREATE OR REPLACE FUNCTION {name}(v real[]) RETURNS int LANGUAGE plpgsql
                   AS $$ BEGIN RETURN (SELECT {result} FROM {models}); END $$""")
    rows = f"(TABLE {table} LIMIT 5000) t"
    direct = f"SELECT sum(cluster_assign((SELECT model FROM {models}), v) + measured(v)) FROM {rows}"
    return against(db, f"SELECT sum(assigned(v)) FROM {rows}", direct)


def scoring() -> Iterator[Case]:
    for function in TOTALS:
        for dataset, k in (datasets.PLANE, 100), (datasets.EIGHT, 16), (datasets.EMBEDDINGS, 256):
            size = f", k={k}" if function == "cluster_assign" else ""
            fit = fit_call(function, "v", k)
            yield Case(f"{function}: {dataset.title}{size}", partial(one_model, dataset, "v", function, fit))
        yield Case(f"{function}: 2M x 8, joined to 1,000 models", partial(many_models, function))
        fit = fit_call(function, "t", 16)
        yield Case(f"{function}: 2M x 8, named columns", partial(one_model, datasets.EIGHT, "t", function, fit))
        yield Case(f"{function}: 2M x 8, named columns, against their sum", partial(against_sum, function, False))
        yield Case(f"{function}: 100k x 8 and 8 kB of text, against the sum", partial(against_sum, function, True))
    yield Case("cluster_assign: a 7 MB model that PL/pgSQL looks up for each row", looked_up)
    yield Case(
        "cluster_assign: 2M x 8, a mixture of 16",
        partial(one_model, datasets.EIGHT, "v", "cluster_assign", "gmm_fit(v, 16)"),
    )


def small_fit(call: str, db: Database) -> Row:
    return {"ours": duration(db.seconds(f"SELECT {call} FROM {db.load(datasets.blobs(150, 4, 3, 2))}", runs=101))}


def library_load(_: Database) -> Row:
    return {"ours": duration(float(np.median([Database().timed("LOAD 'pg_unsupervised'")[0] for _ in range(9)])))}


def from_sketches(db: Database) -> Row:
    call = """feature_sketch(v, '{"rows": 5000}')"""
    daily = f"SELECT {call} AS sketch FROM {db.load(datasets.EIGHT)} GROUP BY floor(random() * 30)"
    return {"ours": duration(db.seconds(f"SELECT kmeans_agg(sketch, 8) FROM {db.derive('daily', daily)}"))}


def small() -> Iterator[Case]:
    for call in "kmeans_agg(v, 3)", "gmm_fit(v, 3)", "pca_fit(v, 2)":
        yield Case(f"{call} on 150 x 4", partial(small_fit, call))
    yield Case("loading the library", library_load)
    yield Case("k=8 from 30 sketches of 5,000 x 8", from_sketches)
