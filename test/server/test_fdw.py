"""A table sharded over three servers with postgres_fdw."""

import contextlib

import psycopg
import pytest
from servers import Server
from shards import (
    CLUSTERS,
    COLUMNS,
    READINGS,
    SAMPLE,
    TENANTS,
    Meter,
    assert_near_full_fit,
    assert_same_pca,
    plan,
    traffic,
    value,
)

SHARDS = 3
SKETCHES = f"(SELECT feature_sketch(v, {SAMPLE}) AS sketch FROM readings GROUP BY shard) s"
FIT_FROM_SKETCHES = f"SELECT kmeans_agg(sketch, {CLUSTERS}) FROM {SKETCHES}"
FIT_FROM_ROWS = f"SELECT kmeans_agg(v, {CLUSTERS}) FROM readings"


@pytest.fixture(scope="module")
def servers():
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(Server(loopback=True)) for _ in range(SHARDS)]
        for number, server in enumerate(servers):
            with server.connect() as shard:
                shard.execute(f"""
                    CREATE EXTENSION pg_unsupervised;
                    CREATE TABLE readings AS
                      SELECT {number} AS shard, * FROM ({READINGS}) r WHERE tenant * {SHARDS} / {TENANTS} = {number};
                    CREATE VIEW named_sketch AS
                      SELECT feature_sketch(r, {SAMPLE}) AS sketch FROM (SELECT plan, v FROM readings) r
                """)
        yield servers


@pytest.fixture(scope="module")
def meters(servers):
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(Meter(server)) for server in servers]


@pytest.fixture
def coordinator(db, meters):
    db.execute(f"""
        CREATE EXTENSION postgres_fdw;
        CREATE TABLE readings (shard int, {COLUMNS}) PARTITION BY LIST (shard);
        CREATE TABLE named_sketches (sketch bytea);
        CREATE VIEW local_readings AS {READINGS};
        SET enable_partitionwise_aggregate = on
    """)
    for number, meter in enumerate(meters):
        db.execute(f"""
            CREATE SERVER shard{number} FOREIGN DATA WRAPPER postgres_fdw
              OPTIONS (host '127.0.0.1', port '{meter.port}', dbname 'postgres', fetch_size '10000',
                       extensions 'pg_unsupervised', async_capable 'true');
            CREATE USER MAPPING FOR CURRENT_USER SERVER shard{number};
            CREATE FOREIGN TABLE readings{number} PARTITION OF readings FOR VALUES IN ({number})
              SERVER shard{number} OPTIONS (table_name 'readings');
            CREATE FOREIGN TABLE named_sketch{number} () INHERITS (named_sketches)
              SERVER shard{number} OPTIONS (table_name 'named_sketch')
        """)
    return db


def test_sketching_runs_on_the_shards(coordinator):
    explained = plan(coordinator, FIT_FROM_SKETCHES)
    remote = [line for line in explained.splitlines() if "Remote SQL" in line]
    assert len(remote) == SHARDS
    assert all("feature_sketch(v" in line for line in remote), explained
    assert explained.count("Async Foreign Scan") == SHARDS


def test_kmeans_from_sketches_is_near_the_full_fit(coordinator):
    assert_near_full_fit(coordinator, value(coordinator, FIT_FROM_SKETCHES))


def test_pca_from_sketches_is_exact(coordinator):
    model = value(coordinator, f"SELECT pca_fit(sketch, 3) FROM {SKETCHES}")
    assert_same_pca(coordinator, model, value(coordinator, "SELECT pca_fit(v, 3) FROM local_readings"))


def test_named_rows_are_sketched_by_a_view_on_each_shard(coordinator):
    model = value(coordinator, "SELECT pca_fit(sketch, 3) FROM named_sketches")
    expected = value(coordinator, "SELECT pca_fit(r, 3) FROM (SELECT plan, v FROM local_readings) r")
    assert_same_pca(coordinator, model, expected)


def test_a_plain_fit_equals_the_fit_on_one_server(coordinator):
    expected = value(coordinator, f"SELECT kmeans_agg(v, {CLUSTERS}) FROM local_readings")
    assert value(coordinator, FIT_FROM_ROWS) == expected


def test_sketches_spare_the_network(coordinator, meters):
    rows = traffic(coordinator, meters, "postgres_fdw, rows", FIT_FROM_ROWS)
    sketches = traffic(coordinator, meters, "postgres_fdw, sketches", FIT_FROM_SKETCHES)
    assert 0 < sketches < rows / 5


@pytest.mark.parametrize("query", [FIT_FROM_SKETCHES, FIT_FROM_ROWS], ids=["sketches", "rows"])
def test_a_stopped_shard_is_an_error(coordinator, servers, query):
    whole = value(coordinator, query)
    servers[1].stop()
    try:
        with pytest.raises(psycopg.OperationalError, match="shard1"):
            coordinator.execute(query)
    finally:
        servers[1].start()
    rows = "SELECT model_info(%s) -> 'rows'"
    assert value(coordinator, rows, value(coordinator, query)) == value(coordinator, rows, whole)
