"""k-means with thousands of centers, which it searches for region by region."""

import pytest


def test_restarts_lower_the_error_of_many_centers(db):
    db.execute("SELECT setseed(0.5)")
    db.execute("CREATE TABLE t AS SELECT ARRAY[random(), random(), random()] AS v FROM generate_series(1, 100000)")
    query = """SELECT (model_info(kmeans_agg(v, 2000, jsonb_build_object(
                 'restarts', %s::int, 'effort', 'quick'))) ->> 'sse')::float8 FROM t"""
    once, often = (db.execute(query, [restarts]).fetchone()[0] for restarts in (1, 5))
    assert often < once


@pytest.mark.parametrize(("metric", "estimated"), [("euclidean", True), ("cosine", False)])
def test_a_large_quick_fit_says_whether_its_totals_are_estimates(db, metric, estimated):
    db.execute("SELECT setseed(0.5)")
    db.execute(
        """CREATE TABLE t AS SELECT ARRAY(SELECT random() FROM generate_series(1, 4) WHERE i > 0) AS v
           FROM generate_series(1, 630000) i"""
    )
    db.execute(
        f"""CREATE TABLE fit AS SELECT kmeans_agg(v, 4000, '{{"effort": "quick", "metric": "{metric}"}}') AS m FROM t"""
    )
    db.execute("CREATE TABLE centers AS SELECT c.* FROM fit, cluster_centers(m) c")
    db.execute("CREATE TABLE labelled AS SELECT v, cluster_assign((SELECT m FROM fit), v) AS cluster FROM t")
    info = db.execute("SELECT model_info(m) FROM fit").fetchone()[0]
    miscounted = db.execute(
        """SELECT sum(abs(size - coalesce(count, 0)))
           FROM centers LEFT JOIN (SELECT cluster, count(*) FROM labelled GROUP BY 1) counted USING (cluster)"""
    ).fetchone()[0]
    assert (info["estimated"], info["k"], miscounted > 0) == (estimated, 4000, estimated)
    assert miscounted < 0.05 * 630000
    if estimated:
        sse = db.execute(
            "SELECT sum((v[j] - center[j]) ^ 2) FROM labelled JOIN centers USING (cluster), generate_series(1, 4) j"
        ).fetchone()[0]
        assert sse < info["sse"] < 1.05 * sse
