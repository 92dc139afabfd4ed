"""k-means with bounds on its clusters' sizes or radius."""

import json

import psycopg
import pytest


@pytest.fixture
def stops(db):
    """Three towns far apart, with 6,000, 2,400 and 600 stops."""
    db.execute("""
    SELECT setseed(0.5);
    CREATE TABLE stops AS SELECT ARRAY[lon + random() ^ 2, 50 + random() * random()] AS v, 1 + g % 5 AS parcels
    FROM (VALUES (0, 6000), (5, 2400), (20, 600)) towns(lon, addresses), generate_series(1, addresses) g""")
    return db


def fit(db, n, options, weight="1", rows="stops"):
    query = f"SELECT kmeans_agg(v, %s::int, %s, {weight}) FROM {rows}"
    return db.execute(query, [n, json.dumps(options)]).fetchone()[0]


def totals(db, model, weight="1", rows="stops"):
    query = f"SELECT sum({weight}) FROM {rows} GROUP BY cluster_assign(%b, v) ORDER BY 1"
    return [total for (total,) in db.execute(query, [model])]


@pytest.mark.parametrize("metric", ["euclidean", "haversine", "cosine"])
def test_balance_by_count_is_exact(stops, metric):
    assert totals(stops, fit(stops, 7, {"balance": True, "metric": metric})) == [1285] * 2 + [1286] * 5


def test_balance_by_weight_is_within_a_few_rows(stops):
    found = totals(stops, fit(stops, 9, {"balance": True}, "parcels"), "parcels")
    assert found == pytest.approx([3000] * 9, abs=12)


def test_balance_holds_far_past_the_sample_and_across_gaps(db):
    db.execute("""
    SELECT setseed(0.5);
    CREATE TABLE many AS SELECT ARRAY[g % 7 * 9 + sqrt(-ln(1 - random())), g % 3 * 9 + random() - random()] AS v
    FROM generate_series(1, 200000) g""")
    assert totals(db, fit(db, 25, {"balance": True}, rows="many"), rows="many") == [8000] * 25


def test_many_equal_rows_on_a_border(db):
    db.execute("""
    CREATE TABLE town AS SELECT ARRAY[sin(g), cos(g * 1.7)] AS v FROM generate_series(1, 12000) g
    UNION ALL SELECT ARRAY[sin(g * 2.3), cos(g * 0.9)] FROM generate_series(1, 40) g, generate_series(1, 100)""")
    assert totals(db, fit(db, 8, {"balance": True}, rows="town"), rows="town") == pytest.approx([2000] * 8, rel=0.005)


@pytest.mark.parametrize("weight", ["1", "parcels / 3.0"])
def test_least_and_most(stops, weight):
    found = totals(stops, fit(stops, 4, {"min_size": 1500, "max_size": 2800}, weight), weight)
    assert 1500 <= found[0] < 1510
    assert found[-1] <= 2800


def test_bounds_that_hold_anyway_change_nothing(stops):
    assert totals(stops, fit(stops, 3, {"min_size": 10, "max_size": 7000})) == [600, 2400, 6000]


def test_a_chosen_number_gives_way_to_the_bounds(stops):
    assert totals(stops, fit(stops, None, {"max_size": 1000})) == [1000] * 9


def test_a_refit_keeps_the_bounds_and_the_numbers(stops):
    model = fit(stops, 6, {"balance": True})
    refit = fit(stops, None, {"init": f"\\x{model.hex()}"})
    assert totals(stops, refit) == [1500] * 6
    same = "SELECT avg((cluster_assign(%b, v) = cluster_assign(%b, v))::int) FROM stops"
    assert stops.execute(same, [model, refit]).fetchone()[0] > 0.95


@pytest.mark.parametrize(("metric", "radius"), [("euclidean", 0.3), ("haversine", 20000), ("euclidean", 100)])
def test_every_row_is_within_the_radius(stops, metric, radius):
    stops.execute("INSERT INTO stops SELECT ARRAY[v[1] + random() / 9, v[2]], 1 FROM stops, generate_series(1, 3)")
    stops.execute("INSERT INTO stops VALUES ('{-40, 10}', 1)")
    model = fit(stops, None, {"max_radius": radius, "metric": metric})
    farthest, k = stops.execute(
        "SELECT max(distance_to_center(%b, v)), count(DISTINCT cluster_assign(%b, v)) FROM stops", [model] * 2
    ).fetchone()
    assert farthest <= radius
    # Nine discs of radius 0.3 cover a square of side 1.2.
    assert k <= (1 if radius == 100 else 3 * 9 + 1 if metric == "euclidean" else 60)


@pytest.mark.parametrize(
    ("n", "options", "message"),
    [
        (3, {"max_size": 2999}, "cannot hold"),
        (3, {"min_size": 3001}, "cannot hold"),
        (None, {"min_size": 9001}, "cannot hold"),
        (3, {"min_size": 5, "max_size": 4}, "at most"),
        (3, {"max_size": 0}, "above 0"),
        (3, {"balance": True, "max_radius": 1}, "alone"),
        (2000, {"balance": True}, "at most 1024"),
    ],
)
def test_bounds_that_cannot_be_met(stops, n, options, message):
    with pytest.raises(psycopg.Error, match=message):
        fit(stops, n, options)


def test_equal_rows_past_the_largest_size(db):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="equal rows weigh"):
        fit(db, 3, {"max_size": 40}, rows="(SELECT greatest(g, 50) AS v FROM generate_series(1, 100) g) t")
