"""k-means with thousands of centers, which it searches for region by region."""


def test_restarts_lower_the_error_of_many_centers(db):
    db.execute("SELECT setseed(0.5)")
    db.execute("CREATE TABLE t AS SELECT ARRAY[random(), random(), random()] AS v FROM generate_series(1, 100000)")
    query = """SELECT (model_info(kmeans_agg(v, 2000, jsonb_build_object(
                 'restarts', %s::int, 'effort', 'quick'))) ->> 'sse')::float8 FROM t"""
    once, often = (db.execute(query, [restarts]).fetchone()[0] for restarts in (1, 5))
    assert often < once


def test_a_large_quick_fit_says_that_its_totals_are_estimates(db):
    db.execute("SELECT setseed(0.5)")
    db.execute(
        """CREATE TABLE t AS SELECT ARRAY(SELECT random() FROM generate_series(1, 4) WHERE i > 0) AS v
           FROM generate_series(1, 630000) i"""
    )
    query = """WITH fit AS MATERIALIZED (SELECT kmeans_agg(v, 4000, '{"effort": "quick"}') AS m FROM t)
               SELECT model_info(m), (SELECT sum(size) FROM cluster_centers(m)),
                      (SELECT sum((v[j] - center[j]) ^ 2)
                       FROM t JOIN cluster_centers(m) ON cluster = cluster_assign((SELECT m FROM fit), v),
                            generate_series(1, 4) j)
               FROM fit"""
    info, rows, sse = db.execute(query).fetchone()
    assert (info["estimated"], info["k"], rows) == (True, 4000, 630000)
    assert sse < info["sse"] < 1.05 * sse

    few = """SELECT model_info(kmeans_agg(v, 600, '{"effort": "quick"}')) FROM (SELECT v FROM t LIMIT 5000) few"""
    assert db.execute(few).fetchone()[0]["estimated"] is False
