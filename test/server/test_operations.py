"""Dump and restore, standbys, and server encodings."""

import subprocess

import psycopg
import pytest
from servers import Server

MODELS = """
CREATE TABLE t AS SELECT g % 3 * 10 + sin(g) AS x, cos(g) AS y, (ARRAY['a', 'b'])[g % 2 + 1] AS kind
FROM generate_series(1, 500) g;
CREATE TABLE models AS
SELECT kmeans_agg(t, 3) AS k, gmm_fit(t, 3) AS g, pca_fit(t, 2) AS p, feature_sketch(t) AS s FROM t;
CREATE VIEW scores AS
SELECT cluster_assign(k, t), gmm_log_density(g, t), pca_project(p, t), (SELECT md5(kmeans_agg(s, 3)) FROM models)
FROM t, models;
CREATE MATERIALIZED VIEW fitted AS SELECT kmeans_agg(t, 3) AS k FROM t;
"""


def test_dump_and_restore(db, database):
    db.execute(MODELS)
    dump = subprocess.run(["pg_dump", database], check=True, capture_output=True).stdout
    with Server() as other:
        subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", other.conninfo()], input=dump, check=True)
        with other.connect() as restored:
            assert restored.execute("TABLE scores").fetchall() == db.execute("TABLE scores").fetchall()
            assert restored.execute("TABLE fitted").fetchall() == db.execute("SELECT k FROM models").fetchall()


def test_hot_standby():
    spilling = "SET pg_unsupervised.work_mem = '1MB'"
    large = "SELECT kmeans_agg(ARRAY[x + g, y], 4) FROM t, generate_series(1, 200) g"
    with Server() as primary, primary.connect() as source:
        source.execute("CREATE EXTENSION pg_unsupervised;" + MODELS)
        with Server(standby_of=primary) as standby, standby.connect() as replica:
            assert replica.execute("SELECT pg_is_in_recovery()").fetchone() == (True,)
            replica.execute(spilling)
            for query in "TABLE scores", large, "SELECT gmm_fit(t, 3) FROM t":
                assert replica.execute(query).fetchall() == source.execute(query).fetchall()


def test_models_do_not_depend_on_the_server_encoding(db, database):
    fit = (
        """SELECT kmeans_agg(t, 2, '{"missing": {"größe": 1}}') FROM (VALUES ('café', 1), ('thé', 5)) t(sorte, größe)"""
    )
    (model,) = db.execute(fit).fetchone()
    db.execute(f"CREATE DATABASE {database}_latin ENCODING LATIN1 TEMPLATE template0")
    with psycopg.connect(dbname=f"{database}_latin", client_encoding="UTF8", autocommit=True) as latin:
        latin.execute("CREATE EXTENSION pg_unsupervised")
        assert latin.execute(fit).fetchone() == (model,)
        query = """SELECT model_info(%(m)s) -> 'features', distance_to_center(%(m)s, '{"größe": 5, "sorte": "thé"}')"""
        assert latin.execute(query, {"m": model}).fetchone() == (["sorte=café", "sorte=thé", "größe"], 0)


def test_a_label_that_the_database_cannot_hold_is_escaped(db, database):
    (model,) = db.execute("SELECT kmeans_agg(t, 1) FROM (VALUES ('é 東京')) t(città)").fetchone()
    db.execute(f"CREATE DATABASE {database}_latin ENCODING LATIN1 TEMPLATE template0")
    with psycopg.connect(dbname=f"{database}_latin", client_encoding="UTF8", autocommit=True) as latin:
        latin.execute("CREATE EXTENSION pg_unsupervised")
        query = "SELECT model_info(%(m)s) -> 'features' ->> 0, feature FROM cluster_profile(%(m)s)"
        assert latin.execute(query, {"m": model}).fetchone() == ("città=é \\u6771\\u4EAC",) * 2


def test_labels_of_any_bytes_in_sql_ascii(db, database):
    db.execute(f"CREATE DATABASE {database}_ascii ENCODING SQL_ASCII TEMPLATE template0")
    with psycopg.connect(dbname=f"{database}_ascii", client_encoding="UTF8", autocommit=True) as plain:
        plain.execute("CREATE EXTENSION pg_unsupervised")
        plain.execute(r"CREATE TABLE t AS SELECT unnest(ARRAY[E'caf\351', E'caf\351', E'caf\350', 'thé']) AS drink")
        query = """SELECT model_info(m) -> 'features', array_agg(cluster_assign(m, t) = 1)
                   FROM t, (SELECT kmeans_agg(t, 3) AS m FROM t) s GROUP BY m"""
        features, in_largest = plain.execute(query).fetchone()
        assert (features, in_largest) == (["drink=cafè", "drink=café", "drink=thé"], [True, True, False, False])


@pytest.mark.parametrize(
    ("fit", "call"),
    [
        ("kmeans_agg", "cluster_explain(m, g)"),
        ("kmeans_agg", "cluster_centers(m)"),
        ("kmeans_agg", "cluster_profile(m)"),
        ("kmeans_agg", "cluster_k_scores(m)"),
        ("gmm_fit", "gmm_components(m)"),
        ("pca_fit", "pca_components(m)"),
        ("ica_fit", "ica_components(m)"),
    ],
)
@pytest.mark.parametrize("form", ["SELECT g FROM t, {}", "SELECT g, {} FROM t"])
def test_a_set_returning_call_on_every_row_holds_no_memory(db, fit, call, form):
    db.execute(f"""
    CREATE TABLE t AS SELECT g, m FROM generate_series(1, 20000) g,
                                        (SELECT {fit}(x, 1) m FROM generate_series(1, 9) x) s;
    CREATE FUNCTION held() RETURNS numeric RETURN (SELECT sum(total_bytes) FROM pg_backend_memory_contexts)""")
    rows = form.format(call)
    query = f"SELECT max(bytes) - min(bytes) FROM (SELECT held() FROM ({rows} OFFSET 0) s WHERE g % 5000 = 0) m(bytes)"
    assert db.execute(query).fetchone()[0] < 500_000
