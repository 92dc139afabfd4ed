"""nearest_neighbors and duplicate_group, against joins in plain SQL."""

import psycopg
import pytest
from test_cancel import assert_usable, lateness
from test_extension_types import install

EUCLIDEAN = "(a.x - b.x) ^ 2 + (a.y - b.y) ^ 2"


@pytest.fixture
def points(db):
    db.execute("""
    SELECT setseed(0.1);
    CREATE TABLE t AS SELECT g AS id, g % 3 AS tenant, 80 * random() AS x, 60 * random() AS y
    FROM generate_series(1, 150) g""")
    return db


def column(db, query):
    return [value for (value,) in db.execute(query)]


def by_id(db, call):
    return column(db, f"SELECT {call} FROM t ORDER BY id")


def joined(db, distance, condition="true"):
    query = f"SELECT b.id FROM t b WHERE b.id <> a.id AND {condition} ORDER BY {distance} LIMIT 4"
    return column(db, f"SELECT ARRAY({query}) FROM t a ORDER BY id")


@pytest.mark.parametrize(
    ("arguments", "distance"),
    [
        ("ARRAY[x, y], 4", EUCLIDEAN),
        ("point(x, y), 4, NULL", EUCLIDEAN),
        ("""ARRAY[x, y], 4, '{"exact": true}'""", EUCLIDEAN),
        ("""t, 4, '{"columns": ["x", "y"], "scale": "none"}'""", EUCLIDEAN),
        ("x, 4", "abs(a.x - b.x)"),
        ("""ARRAY[x, y], 4, '{"metric": "cosine"}'""", "abs(atan2(a.y, a.x) - atan2(b.y, b.x))"),
        (
            """ARRAY[x, y], 4, '{"metric": "haversine"}'""",
            "-sind(a.y) * sind(b.y) - cosd(a.y) * cosd(b.y) * cosd(a.x - b.x)",
        ),
        (
            """ROW(x, y, tenant::text), 4, '{"scale": "none"}'""",
            EUCLIDEAN + " + (a.tenant <> b.tenant)::int",
        ),
    ],
)
def test_each_kind_of_features(points, arguments, distance):
    assert by_id(points, f"nearest_neighbors(id, {arguments}) OVER ()") == joined(points, distance)


@pytest.mark.parametrize("rest", ["", "ORDER BY y DESC", "ORDER BY x ROWS 1 PRECEDING"])
def test_partitions_count_and_frames_do_not(points, rest):
    found = by_id(points, f"nearest_neighbors(id, ARRAY[x, y], 4) OVER (PARTITION BY tenant {rest})")
    assert found == joined(points, EUCLIDEAN, "a.tenant = b.tenant")


@pytest.mark.parametrize(
    "form",
    ["{}::smallint", "{} / 7.0", "repeat(md5({}::text), 5000)", "md5({}::text)::uuid", "ROW({}, 'a')", "nullif({}, 7)"],
)
def test_each_kind_of_id(points, form):
    query = f"""
    SELECT bool_and(named::text = ARRAY(SELECT {form.format("n")} FROM unnest(plain) n)::text) FROM (
      SELECT nearest_neighbors(id, x, 3) OVER (), nearest_neighbors({form.format("id")}, x, 3) OVER ()
      FROM t WHERE id <= 20) s(plain, named)"""
    assert column(points, query) == [True]


def test_rows_without_features_and_lone_rows(db):
    db.execute("""
    CREATE TABLE t AS SELECT * FROM (VALUES
      (1, 'a', ARRAY[1.0, 1]), (2, 'a', NULL), (3, 'a', ARRAY[1, NULL]), (4, 'a', ARRAY[1, 1]), (5, 'a', ARRAY[4, 4]),
      (6, 'b', ARRAY[1, 1]), (7, 'c', NULL), (8, 'd', '{}'), (9, 'e', ARRAY[1, NULL])) v(id, part, v)""")
    found = by_id(db, "nearest_neighbors(id, v, 5) OVER (PARTITION BY part ORDER BY id)")
    assert found == [[4, 5], None, None, [1, 5], [1, 4], [], None, None, None]
    assert by_id(db, "duplicate_group(v, 0) OVER (PARTITION BY part)") == [1, None, None, 1, *[None] * 5]


def test_an_array_whose_width_shows_late(db):
    db.execute("""
    CREATE TABLE t AS SELECT * FROM (VALUES
      (1, 0.0, NULL), (2, 10, NULL), (3, 1, ARRAY[2.0, 2]), (4, 12, ARRAY[2.0, 2])) v(id, x, v)""")
    for order in ["id", "id DESC"]:
        call = f"""nearest_neighbors(id, ROW(x, v), 1, '{{"missing": "mean"}}') OVER (ORDER BY {order})"""
        assert by_id(db, call) == [[3], [4], [1], [2]]


def test_groups_are_what_a_recursive_query_reaches(points):
    expected = f"""
    WITH RECURSIVE reached(id, other) AS (
      SELECT id, id FROM t
      UNION SELECT r.id, b.id FROM reached r JOIN t a ON a.id = r.other JOIN t b ON {EUCLIDEAN} <= 16)
    SELECT DISTINCT array_agg(other ORDER BY other) FROM reached GROUP BY id HAVING count(*) > 1 ORDER BY 1"""
    found = """
    SELECT array_agg(id ORDER BY id) FROM (SELECT id, duplicate_group(ARRAY[x, y], 4) OVER () AS g FROM t) s
    WHERE g IS NOT NULL GROUP BY g ORDER BY 1"""
    assert len(column(points, expected)) > 10
    assert column(points, found) == column(points, expected)


def test_an_index_gives_one_answer_whatever_the_settings(db):
    db.execute("""
    SELECT setseed(0.1);
    CREATE TABLE t AS SELECT g AS id, ARRAY(SELECT random() + 0 * g FROM generate_series(1, 24))::real[] AS v
    FROM generate_series(1, 10000) g;
    INSERT INTO t SELECT -id, v[1:23] || (v[24] + 0.01)::real FROM t WHERE id <= 100""")
    query = "SELECT nearest_neighbors(id, v, 3) OVER w, duplicate_group(v, 0.02) OVER w FROM t WINDOW w AS ({})"
    rows = db.execute(query.format("") + " ORDER BY id").fetchall()
    assert [nearest[0] for nearest, _ in rows[:100]] == list(range(100, 0, -1))
    groups = [group for _, group in rows]
    assert groups[:100] == groups[199:99:-1]
    assert set(groups[:100]) == set(range(1, 101))
    assert set(groups[200:]) == {None}
    db.execute("SET work_mem = '64kB'; SET pg_unsupervised.work_mem = '1MB'; SET pg_unsupervised.threads = 1")
    assert db.execute(query.format("ORDER BY v[2]") + " ORDER BY id").fetchall() == rows


def test_arguments_may_run_fits_and_windows_may_be_rescanned(points):
    points.execute("""
    CREATE FUNCTION same(x float8) RETURNS float8 LANGUAGE plpgsql AS
    'BEGIN RETURN (SELECT center[1] FROM cluster_centers((SELECT kmeans_agg(v, 1) FROM (VALUES (x)) s(v)))); END'""")
    query = """
    SELECT (SELECT nearest_neighbors(id, same(x), k) OVER () FROM t ORDER BY id LIMIT 1) FROM generate_series(1, 4) k"""
    nearest = joined(points, "abs(a.x - b.x)")[0]
    assert column(points, query) == [nearest[:k] for k in range(1, 5)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("nearest_neighbors(id, x, 0)", "a k from 1 to 4096, got 0"),
        ("nearest_neighbors(id, x, NULL)", "got NULL"),
        ("nearest_neighbors(id, x, 5000)", "got 5000"),
        ("nearest_neighbors(id, x, id)", "the same k on every row"),
        ("nearest_neighbors(id, x, 1, jsonb_build_object('seed', id))", "the same options on every row"),
        ("""nearest_neighbors(id, x, 1, '{"n": 1}')""", 'unknown option "n" for nearest_neighbors'),
        ("nearest_neighbors(id, array_fill(x, ARRAY[1 + tenant]), 1)", "expected 2"),
        ("duplicate_group(x, -1)", "radius of 0 or more, got -1"),
        ("duplicate_group(x, 'NaN')", "radius of 0 or more"),
        ("duplicate_group(x, NULL)", "got NULL"),
        ("duplicate_group(x, y)", "the same radius on every row"),
        ("duplicate_group(x / (id - 70), 1)", "division by zero"),
    ],
)
def test_mistakes(points, call, message):
    with pytest.raises(psycopg.DatabaseError, match=message):
        points.execute(f"SELECT {call} OVER () FROM t")
    assert_usable(points)


@pytest.mark.parametrize(
    "call",
    ["nearest_neighbors(g, v, 200)", """nearest_neighbors(g, v, 5, '{"exact": true}')""", "duplicate_group(v, 1.5)"],
)
def test_a_cancel_is_served_within_a_second(db, call):
    randoms = ", ".join(["random()"] * 48)
    db.execute(f"CREATE TABLE t AS SELECT g, ARRAY[{randoms}]::real[] AS v FROM generate_series(1, 60000) g")
    once = f"SELECT count(found) FROM (SELECT {call} OVER () FROM t WHERE g > repeat) s(found)"
    for milliseconds in [50, 400, 1500]:
        assert lateness(db, f"SELECT ({once}) FROM generate_series(1, 1000) repeat", milliseconds) < 1
    assert_usable(db)


@pytest.mark.parametrize("kind", ["vector", "halfvec", "vector::sparsevec"])
def test_pgvector(points, kind):
    install(points, "vector")
    points.execute(f"ALTER TABLE t ADD v {kind.split('::')[-1]}")
    points.execute(f"UPDATE t SET v = ARRAY[x, y, sin(id), 9 * cos(id)]::{kind}")
    assert by_id(points, "nearest_neighbors(id, v, 4) OVER ()") == joined(points, "a.v <-> b.v")
    twins = by_id(points, """duplicate_group(v, 0.0005, '{"metric": "cosine"}') OVER () IS NOT NULL""")
    assert set(twins) == {True, False}
    assert twins == by_id(points, "EXISTS (SELECT FROM t b WHERE b.id <> t.id AND b.v <=> t.v <= 0.0005)")


def test_places(points):
    install(points, "postgis")
    points.execute("ALTER TABLE t ADD place geography; UPDATE t SET place = ST_Point(x, y)")
    nearest = joined(points, "ST_Distance(a.place, b.place, false)")
    assert by_id(points, "nearest_neighbors(id, place, 4) OVER ()") == nearest
    twins = by_id(points, "duplicate_group(place, 200000) OVER () IS NOT NULL")
    assert set(twins) == {True, False}
    near = "ST_Distance(t.place, b.place, false) <= 200000"
    assert twins == by_id(points, f"EXISTS (SELECT FROM t b WHERE b.id <> t.id AND {near})")
