"""The cases in which a hash, a part of a value or a setting would give a wrong answer."""

import math

import psycopg
import pytest

# The first 52 bits of their XXH3 are the same.
COLLIDING = "blijhkognpbaa", "ejohmciniginn"


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        ("numeric", "-1", "1"),
        ("jsonb", "-1", "1"),
        ("numeric[]", "{-1}", "{1}"),
        ("bigint[]", "{1}", "{4294967296}"),
        ("time", "00:00:00.000001", "01:11:34.967296"),
        ("bigint", "9007199254740992", "9007199254740993"),
    ],
)
def test_labels_with_equal_hashes_are_different(db, kind, first, second):
    query = f"""SELECT adjusted_rand_agg(x, label), silhouette_agg(x, label)
                FROM unnest('{{0,0,1,1}}'::int[]) x, CAST(CASE x WHEN 0 THEN %s ELSE %s END AS {kind}) label"""
    assert db.execute(query, [first, second]).fetchone() == (1, 1)


def test_equal_labels_may_be_spelled_differently(db):
    query = "SELECT adjusted_rand_agg(a, b) FROM (VALUES (1, 1.0), (1, 1.00), (2, 2), (2, 2.0)) t(a, b)"
    assert db.execute(query).fetchone() == (1,)


def test_a_sampled_silhouette_does_not_depend_on_which_label_came_first(db):
    query = "SELECT silhouette_agg(sin(g), (g % 2 * 2 - 1)::numeric ORDER BY g {}) FROM generate_series(1, 12000) g"
    assert db.execute(query.format("ASC")).fetchone() == db.execute(query.format("DESC")).fetchone()


def test_categories_with_equal_codes_are_never_confused(db):
    fit = """SELECT kmeans_agg(t, 1, '{"missing": "mean"}') AS m
             FROM unnest(%s::text[]) w, LATERAL (SELECT w AS word) t"""
    with pytest.raises(psycopg.errors.DataException, match="cannot be told apart"):
        db.execute(fit, [list(COLLIDING)])
    score = f"""SELECT distance_to_center(m, ROW(%s::text)), distance_to_center(m, jsonb_build_object('word', %s::text))
                FROM ({fit}) s"""
    distances = db.execute(score, [COLLIDING[1], COLLIDING[1], [COLLIDING[0]]]).fetchone()
    assert distances == pytest.approx([math.sqrt(0.5)] * 2)


def test_long_options_that_differ_in_their_middle(db):
    db.execute("""
    CREATE TABLE options AS
    SELECT g, jsonb_build_object('init',
                                 jsonb_agg(ARRAY[CASE WHEN g % 2 = 0 AND j IN (300, 301) THEN 601 - j ELSE j END]
                                           ORDER BY j)) AS options
    FROM generate_series(1, 4) g, generate_series(1, 600) j GROUP BY g;
    CREATE TABLE t AS SELECT g, x FROM generate_series(1, 4) g, generate_series(1, 600) x ORDER BY g; ANALYZE""")
    query = """SELECT cluster_assign(kmeans_agg(x, NULL, options || '{"seed": 1}'), 300)
               FROM t JOIN options USING (g) GROUP BY g ORDER BY g"""
    assert db.execute(query).fetchall() == [(300,), (301,), (300,), (301,)]


@pytest.mark.parametrize("clusters", [2, 1000])
def test_a_damaged_copy_of_a_cached_model_is_refused(db, clusters):
    query = f"""
    WITH s AS MATERIALIZED (SELECT kmeans_agg(g, {clusters}) AS m FROM generate_series(1, 1000) g)
    SELECT count(cluster_assign(model, g))
    FROM (SELECT unnest(ARRAY[m, set_byte(m, length(m) / 2, get_byte(m, length(m) / 2) # 1)]) AS model,
                 1 AS one FROM s OFFSET 0) models, generate_series(one, 1000) g"""
    with pytest.raises(psycopg.errors.InvalidBinaryRepresentation):
        db.execute(query)


@pytest.mark.parametrize("style", ["postgres", "sql_standard", "iso_8601"])
def test_intervals_in_json_read_alike_in_every_style(db, style):
    db.execute(f"SET IntervalStyle = {style}")
    query = """SELECT distance_to_center(kmeans_agg(t, 1, '{"scale": "none"}'), jsonb_build_object('d', %s::text))
               FROM (VALUES (interval '0')) t(d)"""
    for text, hours in ("-1 days +02:00:00", 22), ("-1 days -02:00:00", 26), ("P1DT2H", 26), ("1 2:00:00", 26):
        assert db.execute(query, [text]).fetchone() == (3600 * hours,)
    with pytest.raises(psycopg.errors.InvalidTextRepresentation):
        db.execute(query, ["-1 2:00:00"])
    assert db.execute("SELECT interval '-1 2:00:00' = '-26 hours'").fetchone() == (style == "sql_standard",)


def test_money_in_json_has_one_format(db):
    query = """SELECT distance_to_center(kmeans_agg(t, 1, '{"scale": "none"}'), jsonb_build_object('m', %s::text))
               FROM (VALUES (money '-1')) t(m)"""
    for text, distance in ("$1,234.50", 1235.5), ("-$1,000,003.25", 1000002.25), ("($5)", 4), ("$1234.5", 1235.5):
        assert db.execute(query, [text]).fetchone() == (distance,)
    for text in "1.234,50 €", "$1.234", "$1,23":
        with pytest.raises(psycopg.errors.InvalidTextRepresentation):
            db.execute(query, [text])
