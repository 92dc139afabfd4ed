"""A Citus coordinator with two workers. Skipped unless the server has the citus extension."""

import contextlib

import psycopg
import pytest
from servers import Server
from shards import (
    CLUSTERS,
    COLUMNS,
    READINGS,
    ROWS,
    SAMPLE,
    TENANTS,
    Meter,
    assert_near_full_fit,
    assert_same_pca,
    plan,
    traffic,
    value,
)

SHARDS = 4
SETTINGS = {
    "shared_preload_libraries": "citus",
    "citus.local_hostname": "127.0.0.1",
    "citus.node_conninfo": "sslmode=disable",
    "citus.enable_statistics_collection": "off",
    "citus.shard_count": SHARDS,
    # Its polling would count as traffic.
    "citus.distributed_deadlock_detection_factor": -1,
}
SPLITS_AGGREGATES = "citus.allow_aggregate_worker_combine_on_internal_types"

FIT_FROM_ROWS = f"SELECT kmeans_agg(v, {CLUSTERS}) FROM readings"


def fit_from_shards(fit, table="readings", features="v"):
    # An empty shard answers with an empty string. One that failed answers with its message, which is no sketch.
    return f"""
        SELECT {fit}(nullif(result, '')::bytea, {CLUSTERS}) FROM run_command_on_shards('{table}',
          $$SELECT feature_sketch({features}, {SAMPLE}) FROM (SELECT plan, v FROM %s) r$$)
    """


@pytest.fixture(scope="module")
def nodes():
    with psycopg.connect() as db:
        if not value(db, "SELECT count(*) FROM pg_available_extensions WHERE name = 'citus'"):
            pytest.skip("the citus extension is not available")
    with contextlib.ExitStack() as stack:
        nodes = [stack.enter_context(Server(SETTINGS, loopback=True)) for _ in range(3)]
        for node in nodes:
            with node.connect() as db:
                db.execute("CREATE EXTENSION citus")
        yield nodes


@pytest.fixture(scope="module")
def meters(nodes):
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(Meter(worker)) for worker in nodes[1:]]


@pytest.fixture(scope="module")
def coordinator(nodes, meters):
    with nodes[0].connect() as db:
        db.execute(f"SELECT citus_set_coordinator_host('127.0.0.1', {nodes[0].port})")
        for meter in meters:
            db.execute(f"SELECT citus_add_node('127.0.0.1', {meter.port})")
        db.execute("CREATE EXTENSION pg_unsupervised")
        db.execute(f"CREATE TABLE local_readings AS {READINGS}")
        db.execute(f"CREATE TABLE readings ({COLUMNS})")
        db.execute("SELECT create_distributed_table('readings', 'tenant')")
        db.execute("INSERT INTO readings SELECT * FROM local_readings")
        db.execute("CREATE TABLE models (model bytea)")
        db.execute("SELECT create_reference_table('models')")
        yield db


def worker_query(db, query):
    (line,) = [line for line in plan(db, query).splitlines() if "Query:" in line]
    return line


def test_a_plain_fit_equals_the_fit_on_one_server(coordinator):
    expected = value(coordinator, f"SELECT kmeans_agg(v, {CLUSTERS}) FROM local_readings")
    assert value(coordinator, FIT_FROM_ROWS) == expected


@pytest.mark.parametrize(
    "source",
    [
        "readings",
        "(SELECT feature_sketch(v) AS v FROM readings) r",
        "(SELECT feature_sketch(v) AS v FROM readings GROUP BY tenant) r",
    ],
    ids=["rows", "one sketch", "tenant sketches"],
)
def test_pca_across_tenants_is_exact(coordinator, source):
    expected = value(coordinator, "SELECT pca_fit(v, 4) FROM local_readings")
    with coordinator.transaction():
        # Where Citus splits aggregates with internal state, it refuses their polymorphic arguments.
        switch_off = "SELECT set_config(name, 'off', true) FROM pg_settings WHERE name = %s"
        coordinator.execute(switch_off, [SPLITS_AGGREGATES])
        assert_same_pca(coordinator, value(coordinator, f"SELECT pca_fit(v, 4) FROM {source}"), expected)


def test_pca_from_shard_sketches_is_exact(coordinator):
    expected = value(coordinator, "SELECT pca_fit(v, 4) FROM local_readings")
    assert_same_pca(coordinator, value(coordinator, fit_from_shards("pca_fit")), expected)


def test_sketches_by_tenant_are_made_on_the_workers(coordinator):
    sketches = f"SELECT feature_sketch(v, {SAMPLE}) AS s FROM readings GROUP BY tenant"
    query = f"SELECT kmeans_agg(s, {CLUSTERS}) FROM ({sketches}) r"
    assert "feature_sketch" in worker_query(coordinator, query)
    assert_near_full_fit(coordinator, value(coordinator, query))


def test_named_rows_are_sketched_on_the_shards(coordinator):
    expected = value(coordinator, "SELECT pca_fit(r, 4) FROM (SELECT plan, v FROM local_readings) r")
    assert_same_pca(coordinator, value(coordinator, fit_from_shards("pca_fit", features="r")), expected)


def test_fits_by_tenant_run_on_the_workers(coordinator):
    query = f"SELECT tenant, kmeans_agg(v, {CLUSTERS}) FROM {{}} GROUP BY tenant"
    assert "kmeans_agg" in worker_query(coordinator, query.format("readings"))
    models = dict(coordinator.execute(query.format("readings")).fetchall())
    assert len(models) == TENANTS
    assert models == dict(coordinator.execute(query.format("local_readings")).fetchall())


def test_one_statement_sketches_every_shard_and_fits(coordinator):
    coordinator.execute("TRUNCATE models")
    coordinator.execute(f"INSERT INTO models {fit_from_shards('kmeans_agg')}")
    assert_near_full_fit(coordinator, value(coordinator, "SELECT model FROM models"))


def test_empty_shards_add_nothing(coordinator):
    coordinator.execute("CREATE TABLE one_tenant AS SELECT * FROM local_readings WHERE tenant = 0")
    coordinator.execute("SELECT create_distributed_table('one_tenant', 'tenant')")
    model = value(coordinator, fit_from_shards("kmeans_agg", table="one_tenant"))
    assert value(coordinator, "SELECT model_info(%s)", model)["rows"] == ROWS // TENANTS


def test_scoring_runs_on_the_workers(coordinator):
    coordinator.execute("TRUNCATE models")
    coordinator.execute(f"INSERT INTO models {FIT_FROM_ROWS}")
    query = "SELECT cluster_assign(model, v), count(*) FROM readings, models GROUP BY 1"
    assert "cluster_assign" in worker_query(coordinator, query)
    sizes = coordinator.execute("SELECT cluster, size FROM models, cluster_centers(model)").fetchall()
    assert sorted(coordinator.execute(query).fetchall()) == sorted(sizes)


def test_sketches_spare_the_network(coordinator, meters):
    rows = traffic(coordinator, meters, "Citus, rows", FIT_FROM_ROWS)
    sketches = traffic(coordinator, meters, "Citus, sketches", fit_from_shards("kmeans_agg"))
    assert 0 < sketches < rows / 3


@pytest.mark.parametrize("query", [fit_from_shards("kmeans_agg"), FIT_FROM_ROWS], ids=["sketches", "rows"])
def test_a_stopped_worker_is_an_error(coordinator, nodes, query):
    nodes[2].stop()
    try:
        with pytest.raises(psycopg.Error, match="expected a sketch|connection"):
            coordinator.execute(query)
    finally:
        nodes[2].start()
    assert value(coordinator, "SELECT model_info(%s)", value(coordinator, query))["rows"] == ROWS
