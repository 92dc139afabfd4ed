"""Whether clusters are real, and what has changed between two models."""

import psycopg
import pytest

SETUP = """
SELECT setseed(0.3);
CREATE FUNCTION noise() RETURNS float8 RETURN sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random());
CREATE FUNCTION blobs(VARIADIC spec float8[]) RETURNS TABLE (x float8, y float8) LANGUAGE sql AS $$
  SELECT spec[i] + noise(), spec[i + 1] + noise()
  FROM generate_series(1, cardinality(spec), 3) i, generate_series(1, spec[i + 2]::int) $$;
CREATE FUNCTION texts(VARIADIC topics int[]) RETURNS TABLE (v float8[]) LANGUAGE sql AS $$
  SELECT ARRAY(SELECT sin(j * j * topic) + noise() FROM generate_series(1, 64) j WHERE g > 0)
  FROM unnest(topics) topic, generate_series(1, 150 + topic) g $$"""
BEFORE = "blobs(0, 0, 900, 40, 0, 600, 0, 40, 300) t"


@pytest.fixture
def db(db):
    db.execute(SETUP)
    return db


def changes(db, before, after, with_init=False):
    """`after` has OPTIONS where its options go."""
    db.execute(f"CREATE TABLE old AS SELECT {before}")
    notices = []
    db.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    options = "(SELECT jsonb_build_object('init', old) FROM old o(old))" if with_init else "NULL"
    query = f"""SELECT cluster, previous, status, feature, shift
                FROM cluster_changes((TABLE old), (SELECT {after.replace("OPTIONS", options)}))"""
    return db.execute(query).fetchall(), [notice for notice in notices if "stand for other rows" in notice]


@pytest.mark.parametrize("function", ["kmeans_agg", "gmm_fit"])
@pytest.mark.parametrize("rows", [600, 60000])
def test_stability_tells_blobs_from_pieces(db, function, rows):
    query = f"""SELECT array_agg(stability) FROM cluster_stability(
                  (SELECT {function}(t, {{}}, '{{{{"stability": true}}}}') FROM blobs({{}}) t))"""
    apart = db.execute(query.format(3, f"0, 0, {rows}, 12, 0, {rows / 2}, 0, 12, {rows / 3}")).fetchone()[0]
    pieces = db.execute(query.format(5, f"0, 0, {rows}")).fetchone()[0]
    assert (len(apart), len(pieces)) == (3, 5)
    assert min(apart) > 0.95
    assert max(pieces) < 0.7


def test_stability_must_be_asked_for(db):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="stability"):
        db.execute("SELECT cluster_stability(kmeans_agg(1))")


@pytest.mark.parametrize("with_init", [False, True])
def test_a_shift_and_new_sizes(db, with_init):
    after = "kmeans_agg(t, 3, OPTIONS) FROM blobs(0, 0, 300, 40, -2, 600, 0, 40, 900) t"
    found, notices = changes(db, f"kmeans_agg(t, 3) FROM {BEFORE}", after, with_init)
    numbers = [(1, 1), (2, 2), (3, 3)] if with_init else [(1, 3), (2, 2), (3, 1)]
    assert [row[:2] for row in found] == numbers
    assert [row[2] for row in found] == ["same", "moved", "same"]
    assert found[1][3:] == ("y", pytest.approx(-2, abs=0.25))
    assert notices == []


@pytest.mark.parametrize("function", ["kmeans_agg", "gmm_fit"])
@pytest.mark.parametrize("with_init", [False, True])
def test_a_number_that_passes_to_unrelated_rows(db, function, with_init):
    after = f"{function}(t, 3, OPTIONS) FROM blobs(0, 0, 900, 40, 0, 600, 15, 70, 300) t"
    found, notices = changes(db, f"{function}(t, 3) FROM {BEFORE}", after, with_init)
    assert [row[:3] for row in found] == [(1, 1, "same"), (2, 2, "same"), (3, None, "new"), (None, 3, "gone")]
    assert [notice[-3:] for notice in notices] == ([": 3"] if with_init else [])


@pytest.mark.parametrize("with_init", [False, True])
def test_a_split(db, with_init):
    after = "kmeans_agg(t, 4, OPTIONS) FROM blobs(0, 0, 900, 40, 0, 600, -3, 40, 200, 5, 40, 100) t"
    found, _ = changes(db, f"kmeans_agg(t, 3) FROM {BEFORE}", after, with_init)
    assert {row[1:3] for row in found} == {(1, "same"), (2, "same"), (3, "moved"), (None, "new")}


@pytest.mark.parametrize("with_init", [False, True])
def test_topics_that_come_and_go(db, with_init):
    after = "topic_fit(v, 4, OPTIONS) FROM texts(2, 3, 4, 5)"
    found, notices = changes(db, "topic_fit(v, 4) FROM texts(1, 2, 3, 4)", after, with_init)
    assert sorted(row[2] for row in found) == ["gone", "new", "same", "same", "same"]
    assert found[-1][:2] == (None, 4)
    assert notices == []


def test_features_are_matched_by_name(db):
    after = f"kmeans_agg(s, 3, OPTIONS) FROM (SELECT y AS \"Y\", 'a'::text AS kind, x, 7 AS more FROM {BEFORE}) s"
    found, _ = changes(db, f"kmeans_agg(s, 3) FROM (SELECT x, y, 'a'::text AS kind FROM {BEFORE}) s", after)
    assert [row[:3] for row in found] == [(1, 1, "same"), (2, 2, "same"), (3, 3, "same")]


@pytest.mark.parametrize(
    ("models", "message"),
    [("kmeans_agg(1), pca_fit(1)", "two clustering models"), ("kmeans_agg(1), kmeans_agg(ARRAY[1, 2])", "2 features")],
)
def test_models_that_cannot_be_compared(db, models, message):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=message):
        db.execute(f"SELECT cluster_changes({models})")
