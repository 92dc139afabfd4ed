"""Fits that outgrow the default 256 MB: the backend's private memory, and the cost of spilling."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import datasets
from database import Database
from measure import Case, Row, duration

LARGE = datasets.blobs(20_000_000, 8, 16, 2)
CALLS = "kmeans_agg(v, 16)", "gmm_fit(v, 16)", "feature_sketch(v)"


def private_megabytes(pid: int) -> float:
    fields = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(fields["RssAnon"].split()[0]) / 1024


def lone_backend(*settings: str) -> Database:
    """Without parallel workers to share the load."""
    db = Database()
    for setting in ("max_parallel_workers_per_gather = 0", "pg_unsupervised.threads = 3", *settings):
        db.run(f"SET {setting}")
    return db


def watch(query: str, *settings: str) -> Row:
    db = lone_backend(*settings)
    pid = db.connection.info.backend_pid
    peak = 0.0
    with ThreadPoolExecutor() as pool:
        running = pool.submit(db.timed, query)
        while not running.done():
            peak = max(peak, private_megabytes(pid))
            time.sleep(0.005)
    seconds, ((result,),) = running.result()
    return {
        "time": duration(seconds),
        "result": str(result),
        "peak, MB": f"{peak:.0f}",
    }


def one_group(call: str, db: Database) -> Row:
    return watch(f"SELECT model_info({call}) ->> 'rows' || ' rows' FROM {db.load(LARGE)}")


def wide_rows(_: Database) -> Row:
    fit = "kmeans_agg(array_fill((g % 7)::float8 + g * 1e-9, ARRAY[1536]), 7)"
    return watch(f"SELECT 'SSE ' || round((model_info({fit}) ->> 'sse')::numeric, 3) FROM generate_series(1, 90000) g")


def hashed_groups(call: str, dataset: datasets.Dataset, groups: int, db: Database) -> Row:
    table = db.load(dataset)
    rows = f"SELECT (row_number() OVER () % {groups})::int AS grp, v FROM {table}"
    query = f"SELECT count(m) || ' models' FROM (SELECT {call} AS m FROM ({rows}) r GROUP BY grp) s"
    return watch(query, "enable_sort = off", "jit = off")


def cases() -> Iterator[Case]:
    for call in CALLS:
        yield Case(f"{call}: {LARGE.title}", partial(one_group, call))
    yield Case("kmeans_agg: 90k x 1,536 float8 (1.1 GB), k=7", wide_rows)
    for call in "kmeans_agg(v, 3)", "gmm_fit(v, 2)", "pca_fit(v, 2)":
        yield Case(f"{call}: 100,000 hashed groups of 20 x 8", partial(hashed_groups, call, datasets.EIGHT, 100_000))
    yield Case(
        "pca_fit(v, 10): 200 hashed groups of 500 x 768",
        partial(hashed_groups, "pca_fit(v, 10)", datasets.EMBEDDINGS, 200),
    )


def nanoseconds_per_row(call: str, dataset: datasets.Dataset, db: Database) -> float:
    table = db.load(dataset)
    seconds = lone_backend().seconds(f"SELECT length({call}) FROM {table}")
    return seconds * 1e9 / float(db.value(f"SELECT count(*) FROM {table}"))


def slowing(call: str, db: Database) -> Row:
    small, large = (nanoseconds_per_row(call, dataset, db) for dataset in (datasets.EIGHT, LARGE))
    return {
        "per row at 2M x 8": f"{small:.0f} ns",
        "at 20M x 8": f"{large:.0f} ns",
        "ratio": f"{large / small:.2f}",
    }


def growth() -> Iterator[Case]:
    for call in CALLS:
        yield Case(call, partial(slowing, call))
