"""The planner passes a row's columns separately, and models are decoded once. Neither may change an answer."""

import time

import psycopg
import pytest

TABLES = """
CREATE TABLE t (id int PRIMARY KEY, gone text, a float8, b int, kind text, v real[], note text);
INSERT INTO t SELECT g, 'x', sin(g) + g % 3, nullif(g % 7, 0), (ARRAY['u', 'v', NULL])[g % 3 + 1], ARRAY[g, g % 4], 'n'
FROM generate_series(1, 60) g;
INSERT INTO t (id) VALUES (61);
ALTER TABLE t DROP gone, ADD late numeric DEFAULT 2.5;
CREATE TABLE models AS
SELECT kmeans_agg(t, 3, '{"columns": ["a", "b", "kind", "v", "late"]}') AS mixed,
       kmeans_agg(t, 3, '{"columns": ["a", "b"]}') AS plain,
       kmeans_agg(t, 3, '{"columns": ["a", "kind"], "missing": {"a": 1, "kind": "u"}}') AS filled,
       kmeans_agg(t, 2, '{"columns": ["kind"], "missing": "mean"}') AS kinds,
       kmeans_agg(ROW(a, b), 3) AS positional, kmeans_agg(ARRAY[a, b], 3) AS point,
       gmm_fit(t, 2, '{"columns": ["a", "b"]}') AS mixture, pca_fit(t, 1, '{"columns": ["a", "b"]}') AS pca
FROM t;
CREATE VIEW seen AS SELECT id, kind, b, a FROM t;
CREATE TABLE parted (id int, a float8, b int) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (30);
CREATE TABLE high (b int, gone int, a float8, id int); ALTER TABLE high DROP gone;
ALTER TABLE parted ATTACH PARTITION high FOR VALUES FROM (30) TO (200);
INSERT INTO parted SELECT id, a, b FROM t;
CREATE TABLE numbered AS SELECT b AS f2, a AS f1 FROM t;
CREATE TABLE keys AS SELECT generate_series(55, 65) AS id;
CREATE TYPE pair AS (b int, a float8); CREATE TYPE ordered AS (f1 float8, f2 int);
ANALYZE"""
SCORERS = """SELECT string_agg(replace(proname, '_of_columns', '') || '(bytea, anycompatible)', ', ')
             FROM pg_proc WHERE proname LIKE '%_of_columns'"""
PARALLEL = """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
              SET max_parallel_workers_per_gather = 2; SET parallel_leader_participation = off"""
# One center at the given place, and too large for a table's row.
WIDE = "(SELECT kmeans_agg(array_agg, 1) FROM (SELECT array_agg({} + sin(g)) FROM generate_series(1, 2500) g) s)"
ORIGIN = "(SELECT array_agg(sin(g)) FROM generate_series(1, 2500) g)"


def distance(model, row="t"):
    return f"distance_to_center((SELECT {model} FROM models), {row})"


def plan(db, query):
    return "\n".join(line for (line,) in db.execute(f"EXPLAIN VERBOSE {query}"))


def outcome(db, query):
    try:
        with db.transaction(force_rollback=True):
            return sorted(db.execute(query).fetchall(), key=repr)
    except psycopg.Error as error:
        return error.sqlstate, error.diag.message_primary, error.diag.message_hint


def compared(db, query, rewritten=True):
    """The query's outcome, which must be the same once a GRANT has turned the rewriting off."""
    assert ("_of_columns" in plan(db, query)) == rewritten, query
    result = outcome(db, query)
    with db.transaction(force_rollback=True):
        db.execute(f"GRANT EXECUTE ON FUNCTION {db.execute(SCORERS).fetchone()[0]} TO PUBLIC")
        assert "_of_columns" not in plan(db, query)
        assert outcome(db, query) == result, query
    return result


def has_scores(result):
    return isinstance(result, list) and any(row[-1] is not None for row in result)


@pytest.fixture
def tables(db):
    db.execute(TABLES)
    return db


def test_separate_columns_score_as_their_row_does(tables):
    calls = [distance(model) for model in ("mixed", "plain", "filled", "kinds")]
    calls += [distance(model, "ROW(a, b)") for model in ("plain", "positional", "point")]
    calls += [distance("plain", "ROW(CASE WHEN id > 50 THEN 'Infinity' WHEN id > 40 THEN 'NaN' ELSE a END, b)")]
    calls += [distance("""(SELECT kmeans_agg(ROW(a, b), 3, '{"metric": "cosine"}') FROM t)""", "ROW(id % 2, 0)")]
    calls += [distance("positional", "ROW(a, '3')"), distance("point", "ROW(v)")]
    calls += [f"{name}(mixed, t)" for name in ("cluster_assign", "cluster_distances", "anomaly_score")]
    calls += [f"{name}(mixture, t)" for name in ("anomaly_percentile", "cluster_probabilities", "gmm_log_density")]
    calls += ["pca_project(pca, t)", "cluster_assign(features => t, model => CASE WHEN id % 2 = 0 THEN mixed END)"]
    calls += ["distance_to_center((ARRAY[mixed, plain, kinds])[id % 3 + 1], t)"]
    for call in calls:
        assert has_scores(compared(tables, f"SELECT id, {call} FROM t, models")), call


def test_rows_from_anywhere(tables):
    score = distance("plain")
    for query in [
        f"SELECT id, {score} FROM parted t",
        f"SELECT id, {score} FROM seen t",
        f"SELECT {score} FROM seen t(w, x, y, z)",
        f"SELECT {score} FROM t t(w, x, y, z)",
        f"SELECT {score} FROM (SELECT b, note, a + 1 AS a FROM t) t",
        f"SELECT {score} FROM (SELECT b AS a, a AS b FROM t) t(b, a)",
        f"SELECT {score} FROM (keys JOIN parted USING (id)) t",
        f"SELECT {distance('(SELECT kmeans_agg(n, 2) FROM numbered n)')} FROM (SELECT a AS f1, b AS f2 FROM t) t",
        f"SELECT {distance('(SELECT kmeans_agg(ROW(f1, f2)::ordered, 2) FROM numbered)')} FROM numbered t",
        f"SELECT {score}, sum({score}) OVER (ORDER BY id) FROM t GROUP BY id",
        f"SELECT count(*), {score} FROM t GROUP BY ROLLUP (2)",
        f"SELECT id FROM (TABLE low UNION ALL SELECT id, a, b FROM high) t WHERE {score} > 0.5",
        f"UPDATE t SET a = {score} WHERE {score} > 0.5 RETURNING a, {score}",
        f"UPDATE parted t SET id = id + 40 RETURNING id, {score}",
        f"INSERT INTO parted AS t VALUES (1, 2, 3), (50, 2, 3) RETURNING {score}",
        f"DELETE FROM keys USING t WHERE t.id = keys.id RETURNING {score}",
        f"""INSERT INTO t (id, a, b) VALUES (1, 2, 3) ON CONFLICT (id)
            DO UPDATE SET a = {score} + {distance("plain", "excluded")} RETURNING a, {score}""",
    ]:
        assert has_scores(compared(tables, query)), query
    expected = outcome(tables, f"SELECT (1000 * {score})::int FROM t UNION ALL SELECT id FROM keys WHERE id > 61")
    tables.execute(f"""MERGE INTO keys USING t ON t.id = keys.id WHEN MATCHED THEN UPDATE SET id = 1000 * {score}
                       WHEN NOT MATCHED THEN INSERT VALUES (1000 * {score})""")
    assert outcome(tables, "TABLE keys") == expected


def test_an_absent_row_is_not_a_row_of_nulls(tables):
    for query in [
        "SELECT keys.id, {} FROM keys LEFT JOIN t USING (id)",
        "SELECT keys.id, {} FROM t FULL JOIN keys USING (id)",
        "SELECT id, d FROM keys LEFT JOIN (SELECT id, {} AS d FROM t) s USING (id)",
    ]:
        scores = dict(compared(tables, query.format(distance("filled"))))
        assert [key for key in range(55, 66) if scores[key] is None] == [61, 62, 63, 64, 65]
    wrong_kind = f"SELECT {distance('pca')} FROM keys LEFT JOIN t USING (id) WHERE keys.id = "
    assert compared(tables, wrong_kind + "61")[0] == "22023"
    assert compared(tables, wrong_kind + "62") == [(None,)]
    hashed = """SELECT id FROM t other WHERE id < 0 OR EXISTS (SELECT FROM t RIGHT JOIN keys USING (id), models
                WHERE keys.id > 61 AND coalesce(cluster_assign(pca, t), 9) = other.id)"""
    assert outcome(tables, hashed) == [(9,)]


def test_calls_that_stay(tables):
    columns = ", ".join(f"{j} AS c{j}" for j in range(96))
    tables.execute(f"CREATE TABLE widest AS SELECT a, b, {columns} FROM t")
    assert has_scores(compared(tables, f"SELECT {distance('plain')} FROM widest t"))
    tables.execute("ALTER TABLE widest ADD more int")
    for query in [
        f"SELECT {distance('plain')} FROM widest t",
        f"SELECT {distance('kinds')} FROM t GROUP BY ROLLUP (t)",
        f"SELECT {distance('plain', 'ROW(a, b)')} FROM t GROUP BY ROLLUP (ROW(a, b))",
        f"SELECT {distance('plain', 'ROW(b, a)::pair')} FROM t",
        f"SELECT {distance('kinds')} FROM keys LEFT JOIN seen t USING (id)",
        f"SELECT d FROM t, LATERAL (SELECT {distance('plain')} AS d OFFSET 0) s",
        "SELECT cluster_assign(plain, t, 1) FROM t, models",
    ]:
        assert has_scores(compared(tables, query, rewritten=False)), query


def test_errors_are_the_same(tables):
    for query, sqlstate in [
        (f"SELECT {distance('mixed')} FROM parted t", "42703"),
        (f"SELECT {distance('plain', 'ROW(a)')} FROM t", "22000"),
        (f"SELECT {distance('point', 'ROW(a, b, id)')} FROM t", "22000"),
        (f"SELECT {distance('plain', 'ROW(a, v)')} FROM t", "42804"),
        (f"SELECT {distance('plain', 'ROW(a * 10 ^ (3 * id), b)')} FROM t", "22003"),
        (f"SELECT {distance('plain')} FROM (SELECT a, b, id AS a FROM t) t", "42701"),
        (f"SELECT {distance('pca')} FROM t", "22023"),
    ]:
        assert compared(tables, query)[0] == sqlstate, query


def test_a_kept_plan_follows_changes(tables):
    tables.execute(f"""
    CREATE TABLE log (d float8, e float8);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      INSERT INTO log SELECT {distance("plain")}, {distance("plain", "ROW(NEW.a, NEW.b)")} FROM t WHERE id = NEW.id;
      RETURN NULL; END $$;
    CREATE TRIGGER note AFTER UPDATE ON t FOR EACH ROW EXECUTE FUNCTION note();
    SET plan_cache_mode = force_generic_plan;
    PREPARE of_view AS SELECT {distance("plain")} FROM seen t WHERE id = 5""")
    swap = "ALTER TABLE {0} RENAME a TO c; ALTER TABLE {0} RENAME b TO a; ALTER TABLE {0} RENAME c TO b"
    straight, swapped = tables.execute(
        f"SELECT {distance('plain', 'ROW(a, b)')}, {distance('plain', 'ROW(b, a)')} FROM t WHERE id = 5"
    ).fetchone()
    with tables.transaction():
        for change in "SELECT", "ALTER TABLE t DROP note, ADD more int", swap.format("t"):
            tables.execute(f"{change}; UPDATE t SET id = id WHERE id = 5")
        assert tables.execute("SELECT d FROM log").fetchall() == [(straight,), (straight,), (swapped,)]
        assert tables.execute("SELECT e FROM log LIMIT 2").fetchall() == [(straight,), (straight,)]
        assert tables.execute("EXECUTE of_view").fetchone() == (straight,)
        tables.execute(swap.format("seen"))
        assert tables.execute("EXECUTE of_view").fetchone() == (swapped,)


@pytest.mark.parametrize("function", ["distance_to_center", "distance_to_center_of_columns"])
def test_a_revoke_is_about_the_function_that_was_written(tables, database, function):
    tables.execute(f"""CREATE ROLE {database}; GRANT SELECT ON t, models TO {database}; SET ROLE {database};
                       PREPARE scored AS SELECT count({distance("plain")}) FROM t; EXECUTE scored; RESET ROLE;
                       REVOKE EXECUTE ON FUNCTION {function} FROM PUBLIC; SET ROLE {database}""")
    result = outcome(tables, "EXECUTE scored")
    assert result[0] == ("42501" if function == "distance_to_center" else (60,))


@pytest.mark.parametrize("row", ["t", "ROW(a, b)"])
def test_an_expression_index_still_matches(tables, row):
    (model,) = tables.execute("SELECT plain FROM models").fetchone()
    call = f"cluster_assign('\\x{model.hex()}', {row})"
    query = f"SELECT count(*) FROM t WHERE {call} = 1"
    (count,) = tables.execute(query).fetchone()
    tables.execute(f"CREATE INDEX by_cluster ON t ({call}); SET enable_seqscan = off")
    assert "by_cluster" in plan(tables, query)
    assert "by_cluster" in plan(tables, f"{query} GROUP BY ROLLUP (kind)")
    tables.execute("ALTER TABLE t DROP note; INSERT INTO t (id, a, b) SELECT id + 100, a, b FROM t")
    assert tables.execute(query).fetchone() == (2 * count,)


def test_a_direct_call_is_checked(tables):
    call = "SELECT distance_to_center_of_columns({}) FROM t, models"
    expected = outcome(tables, f"SELECT {distance('plain')} FROM t")
    assert outcome(tables, call.format("plain, NULL, a, b")) == expected
    varying = """plain, CASE id % 2 WHEN 0 THEN '{a,b}' ELSE '{b,a}'::text[] END,
                 CASE id % 2 WHEN 0 THEN a ELSE b END, CASE id % 2 WHEN 0 THEN b ELSE a END"""
    assert outcome(tables, call.format(varying)) == expected
    assert outcome(tables, call.format("NULL, NULL, a, b")) == [(None,)] * 61
    for names in "{}", "{a}", "{a,b,c}", "{a,NULL}", "{a,b,NULL}":
        assert outcome(tables, call.format(f"plain, '{names}', a, b"))[0] == "22023"
    assert outcome(tables, call.format("plain, '{a,b}', VARIADIC ARRAY[a, b]"))[0] == "42804"


def test_only_the_toasted_columns_of_the_model_are_fetched(tables):
    tables.execute("""ALTER TABLE t ALTER note SET STORAGE EXTERNAL, ALTER kind SET STORAGE EXTERNAL;
                      UPDATE t SET note = repeat('n', 20000), kind = kind || repeat(' ', 5000)""")
    fetches = """SELECT pg_stat_get_xact_tuples_fetched(indexrelid) FROM pg_index
                 JOIN pg_class ON reltoastrelid = indrelid WHERE oid = 't'::regclass"""
    with tables.transaction():
        before = tables.execute(fetches).fetchone()
        assert tables.execute(f"SELECT count({distance('plain')}) FROM t").fetchone() == (60,)
        assert tables.execute(fetches).fetchone() == before
        assert has_scores(compared(tables, f"SELECT {distance('mixed')} FROM t"))
        assert tables.execute(fetches).fetchone() > before


def test_a_temporary_model_reaches_parallel_workers(db):
    db.execute(f"""
    CREATE TABLE t AS SELECT {ORIGIN} AS v FROM generate_series(1, 20);
    CREATE TEMP TABLE near AS SELECT {WIDE.format(1)} AS model;
    CREATE TABLE lasting AS TABLE near; {PARALLEL}""")
    for query in [
        "SELECT sum(distance_to_center((SELECT model FROM near), v)) FROM t",
        "SELECT sum(distance_to_center((SELECT DISTINCT model FROM near ORDER BY 1), ROW(v))) FROM t",
        "SELECT sum(50 * cluster_assign((TABLE near UNION TABLE near), v, 1)) FROM t",
        "WITH m AS MATERIALIZED (TABLE near) SELECT sum(distance_to_center((TABLE m), v)) FROM t",
    ]:
        assert "Gather" in plan(db, query)
        assert db.execute(query).fetchone() == pytest.approx([1000]), query
    assert "byteasend" not in plan(db, "SELECT distance_to_center((TABLE lasting), v) FROM t")
    correlated = "SELECT sum(distance_to_center((SELECT model FROM near WHERE v[1] > 0), v)) FROM t"
    assert "byteasend" not in plan(db, correlated)
    assert db.execute(correlated).fetchone() == pytest.approx([1000])


@pytest.fixture
def lookup(db):
    db.execute(f"""
    CREATE TABLE models AS SELECT {WIDE.format(1)} AS model;
    CREATE FUNCTION measure(v float8[]) RETURNS int LANGUAGE plpgsql AS
      $$ BEGIN RETURN (SELECT distance_to_center(model, v) FROM models); END $$""")
    return lambda: db.execute(f"SELECT measure({ORIGIN})").fetchone()[0]


def test_a_function_fetches_its_model_once_in_a_transaction(db, lookup):
    fetches = "SELECT pg_stat_get_xact_numscans(indexrelid) FROM pg_index JOIN pg_class ON reltoastrelid = indrelid"
    fetches += " WHERE oid = 'models'::regclass"
    for _ in range(2):
        with db.transaction():
            (before,) = db.execute(fetches).fetchone()
            assert [lookup() for _ in range(10)] == [50] * 10
            assert db.execute(fetches).fetchone() == (before + 1,)


@pytest.mark.parametrize("memory", ["256MB", "1MB"])
def test_a_kept_model_follows_updates_and_rollbacks(db, lookup, memory):
    db.execute(f"SET pg_unsupervised.work_mem = '{memory}'")
    with db.transaction():
        for place in range(2, 6):
            assert lookup() == 50
            with db.transaction(force_rollback=True):
                db.execute(f"UPDATE models SET model = {WIDE.format(place)}")
                assert lookup() == 50 * place
        with pytest.raises(psycopg.errors.InvalidBinaryRepresentation), db.transaction():
            db.execute("UPDATE models SET model = set_byte(model, 9000, get_byte(model, 9000) # 1)")
            lookup()
        db.execute(f"TRUNCATE models; INSERT INTO models SELECT {WIDE.format(7)}")
        assert lookup() == 350
        db.execute("SET pg_unsupervised.simd = none")
        assert lookup() == 350


def test_a_damaged_copy_at_the_address_of_an_earlier_query_is_refused(db, lookup):
    query = f"""SELECT distance_to_center((SELECT set_byte(model, 9000, get_byte(model, 9000) # %s) FROM models),
                                          {ORIGIN})::int"""
    with pytest.raises(psycopg.errors.InvalidBinaryRepresentation), db.transaction():
        for _ in range(3):
            assert db.execute(query, [0]).fetchone() == (50,)
        db.execute(query, [1])


def test_each_window_and_group_has_its_own_large_model(db):
    db.execute("""CREATE TABLE t AS SELECT p, array_agg(p + sin(g)) AS v
                  FROM generate_series(1, 6) p, generate_series(1, 2500) g GROUP BY p""")
    moving = "SELECT distance_to_center(kmeans_agg(v, 1) OVER (ORDER BY p), v)::int FROM t"
    assert db.execute(moving).fetchall() == [(25 * p,) for p in range(6)]
    grouped = f"SELECT distance_to_center(kmeans_agg(v, 1), {ORIGIN})::int FROM t GROUP BY p ORDER BY p"
    assert db.execute(grouped).fetchall() == [(50 * p,) for p in range(1, 7)]


def test_a_model_from_a_window_is_not_compared_on_every_row(db):
    db.execute("""CREATE TABLE t AS SELECT ARRAY[sin(g), cos(g * 0.7) + g % 2 * 9] AS v
                  FROM generate_series(1, 50000) g; SET jit = off""")

    def seconds(scored):
        start = time.perf_counter()
        assert db.execute(f"SELECT count(c) FROM (SELECT {scored} AS c FROM t) s").fetchone() == (50000,)
        return time.perf_counter() - start

    windowed = min(seconds("cluster_assign(dbscan_fit(v, 0.05) OVER (), v)") for _ in range(2))
    assert windowed < 3 * seconds("cluster_assign((SELECT dbscan_fit(v, 0.05) FROM t), v)")
