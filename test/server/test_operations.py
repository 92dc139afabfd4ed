"""Dump and restore, standbys, and server encodings."""

import subprocess

import psycopg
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
