"""Calls with bound parameters, as an application makes them."""

import datetime
import decimal
import json

import pytest
from psycopg.types.json import Json, Jsonb

ROWS = """
CREATE TABLE t AS
SELECT 20 + g % 2 * 40 + g % 3 AS age, date '2020-01-01' + g % 2 * 300 AS joined,
       (ARRAY['free', 'paid'])[g % 2 + 1] AS plan
FROM generate_series(1, 101) g
"""


@pytest.mark.parametrize("placeholder", ["%s", "%t", "%b"])
def test_fit(db, placeholder):
    db.execute(ROWS)
    (expected,) = db.execute("""SELECT kmeans_agg(t, 2, '{"seed": 3}', 2) FROM t""").fetchone()
    query = "SELECT kmeans_agg(t, ?, ?, ?) FROM t".replace("?", placeholder)
    assert db.execute(query, [2, Jsonb({"seed": 3}), 2]).fetchone() == (expected,)
    assert db.execute(query, [2, Jsonb({"seed": 3}), 2.0], prepare=True).fetchone() == (expected,)


def test_absent_and_text_arguments(db):
    db.execute(ROWS)
    query = "SELECT model_info(gmm_fit(t, %s, %s)) FROM t"
    assert db.execute(query, [None, None]).fetchone() == db.execute("SELECT model_info(gmm_fit(t)) FROM t").fetchone()
    assert db.execute(query, [2, '{"covariance": "diag"}']).fetchone()[0]["options"]["covariance"] == "diag"


def test_init_from_a_parameter(db):
    db.execute(ROWS)
    (model,) = db.execute("SELECT kmeans_agg(age, NULL, %s) FROM t", [Jsonb({"init": [[0], [99]]})]).fetchone()
    query = "SELECT cluster_assign(kmeans_agg(age, NULL, jsonb_build_object('init', %s::bytea)), 60) FROM t"
    assert db.execute(query, [model]).fetchone() == (2,)


def test_score_a_point(db):
    (model,) = db.execute("SELECT kmeans_agg(ARRAY[1, 1], 1)").fetchone()
    for point in [4, 5], [4.0, 5.0], [decimal.Decimal(4), decimal.Decimal(5)], "[4, 5]", Jsonb([4, 5]), Json([4, 5]):
        assert db.execute("SELECT distance_to_center(%s, %s)", [model, point]).fetchone() == (5,)
    assert db.execute("SELECT distance_to_center(%s, %s)", [model, None]).fetchone() == (None,)


def test_score_a_row(db):
    db.execute(ROWS)
    (model,) = db.execute("SELECT kmeans_agg(t, 2) FROM t").fetchone()
    (expected,) = db.execute("SELECT cluster_distances(%s, t) FROM t WHERE age = 61 LIMIT 1", [model]).fetchone()
    row = {"plan": "paid", "age": 61, "joined": "2020-10-27", "ignored": [1]}
    for value in Jsonb(row), Json(row), json.dumps(row):
        assert db.execute("SELECT cluster_distances(%s, %s)", [model, value]).fetchone() == (expected,)
    query = "SELECT cluster_distances(%s, ROW(%s, %s, %s::text))"
    assert db.execute(query, [model, 61, datetime.date(2020, 10, 27), "paid"]).fetchone() == (expected,)


def test_a_prepared_statement_follows_its_model(db):
    for center in range(12):
        (model,) = db.execute("SELECT kmeans_agg(%s::float8, 1)", [center]).fetchone()
        query = "SELECT sum(distance_to_center(%s, 0 * g)) FROM generate_series(1, 100) g"
        assert db.execute(query, [model], prepare=True).fetchone() == (100 * center,)
