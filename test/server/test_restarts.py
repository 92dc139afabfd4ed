"""Among many centers, k-means searches region by region, which must not skip the restarts."""


def test_restarts_lower_the_error_of_many_centers(db):
    db.execute("SELECT setseed(0.5)")
    db.execute("CREATE TABLE t AS SELECT ARRAY[random(), random(), random()] AS v FROM generate_series(1, 100000)")
    query = """SELECT (model_info(kmeans_agg(v, 2000, jsonb_build_object(
                 'restarts', %s::int, 'effort', 'quick'))) ->> 'sse')::float8 FROM t"""
    once, often = (db.execute(query, [restarts]).fetchone()[0] for restarts in (1, 5))
    assert often < once
