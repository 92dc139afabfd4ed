"""anomaly_fit, the reasons for any model's anomaly scores, and impute."""

import psycopg
import pytest

FITS = ["anomaly_fit", "kmeans_agg", "gmm_fit", "topic_fit", "pca_fit", "factor_fit", "ica_fit"]


@pytest.fixture
def db(db):
    """Two kinds of homes. The whole area is the sum of the floors, and the price has a long tail."""
    db.execute("""
    SELECT setseed(0.7);
    CREATE FUNCTION homes(count int) RETURNS TABLE (id int, first int, second int, area int, price numeric, kind text)
    LANGUAGE sql AS $$
      SELECT g, a, b, a + b, round((100 * (1 - random()) ^ -0.2)::numeric, 2), (ARRAY['flat', 'house'])[g % 2 + 1]
      FROM (SELECT g, (60 + 50 * (g % 2) + 20 * random())::int AS a, (30 + 40 * random())::int AS b
            FROM generate_series(1, count) g) s $$;
    CREATE TABLE homes AS SELECT * FROM homes(6000)""")
    return db


def one(db, query, *arguments):
    return db.execute(query, arguments or None).fetchone()[0]


@pytest.mark.parametrize("fit", FITS)
def test_one_in_a_hundred_fresh_rows_passes_the_99th_percentile(db, fit):
    query = f"SELECT avg((anomaly_percentile((SELECT {fit}(h) FROM homes h), f) > 0.99)::int) FROM homes(6000) f"
    assert 0.005 < one(db, query) < (0.025 if fit == "topic_fit" else 0.016)


def test_small_groups_are_calibrated_too(db):
    query = """SELECT avg((anomaly_percentile(model, f) > 0.99)::int)
               FROM (SELECT anomaly_fit(h) AS model FROM homes h GROUP BY id / 100) m, homes(200) f"""
    assert 0.003 < one(db, query) < 0.025


def test_anomalies_among_the_training_rows_do_not_vouch_for_each_other(db):
    db.execute("UPDATE homes SET first = first + 300, area = area + 300 WHERE id % 25 = 0")
    query = """SELECT min(score) FILTER (WHERE id % 25 = 0) > percentile_cont(0.999) WITHIN GROUP (ORDER BY score)
                                                              FILTER (WHERE id % 25 > 0)
               FROM (SELECT id, anomaly_score((SELECT anomaly_fit(h) FROM homes h), h) AS score FROM homes h) s"""
    assert one(db, query)


def test_a_broken_sum_is_an_anomaly_though_each_value_is_usual(db):
    row = '{"first": 62, "second": 32, "area": 190, "price": 110, "kind": "flat"}'
    assert one(db, "SELECT anomaly_percentile(anomaly_fit(h), %s::jsonb) FROM homes h", row) > 0.99


@pytest.mark.parametrize("fit", FITS)
def test_the_changed_column_comes_first_with_what_was_expected(db, fit):
    model = one(db, f"SELECT {fit}(h) FROM homes h")
    query = """SELECT * FROM anomaly_explain(%b,
                 '{"first": 120, "second": 50, "area": 170, "price": 110, "kind": "house"}'::jsonb || %s::jsonb)"""
    far = db.execute(query, [model, '{"second": 900, "price": null}']).fetchall()
    assert far[0][:2] == ("second", "900")
    assert float(far[0][2]) == pytest.approx(50, abs=12)
    assert [(value, contribution) for feature, value, _, contribution in far if feature == "price"] == [(None, 0)]
    assert len(far) == 5
    assert db.execute(query, [model, '{"kind": "Castle"}']).fetchone()[:3] == ("kind", "Castle", "house")


@pytest.mark.parametrize("fit", FITS)
def test_arrays_are_explained_and_filled(db, fit):
    model = one(db, f"SELECT {fit}(ARRAY[first, second, area]) FROM homes")
    assert one(db, "SELECT feature FROM anomaly_explain(%b, ARRAY[120, 50, 2000])", model) == "f3"
    first, second, area = one(db, "SELECT impute(%b, ARRAY[120, 50, NULL])", model)
    assert (first, second, area) == (120, 50, pytest.approx(170, abs=15))


@pytest.mark.parametrize("fit", ["kmeans_agg", "pca_fit"])
def test_impute_recovers_a_sum_also_of_far_values(db, fit):
    db.execute("""
    CREATE TABLE gaps AS TABLE homes; UPDATE gaps SET area = NULL WHERE id % 5 = 0;
    INSERT INTO gaps VALUES (0, 900, 50, NULL, 110, 'house')""")
    errors = f"""SELECT max(abs(i.area - g.first - g.second)::float8 / (g.first + g.second))
                 FROM gaps g, impute((SELECT {fit}(g) FROM gaps g), g) i"""
    assert one(db, errors) < 0.03


def test_impute_keeps_the_type_and_the_known_values(db):
    db.execute("""
    CREATE TYPE mood AS ENUM ('low', 'high'); CREATE DOMAIN score AS numeric(3, 1) CHECK (VALUE > 0);
    CREATE TABLE t (id int, gone int, x float8, small int2, s score, cost money, day date, at timestamptz, hour time,
                    wait interval, flag bool, m mood, word varchar(5), v real[], bits bit(3), notes jsonb);
    ALTER TABLE t DROP gone;
    INSERT INTO t SELECT g, g % 2 + sin(g) / 1e3, 7, 2.5, 12.34, '2024-02-29', '2024-02-29 12:00+00',
      '23:30', '36 hours',
                         g % 2 = 0, (enum_range(NULL::mood))[g % 2 + 1], 'Word', '{1.5, 2}', '101', '[]'
    FROM generate_series(1, 200) g;
    CREATE TABLE m AS SELECT kmeans_agg(t, 2, '{"exclude": ["notes"]}') FROM t;
    INSERT INTO t (id, x) VALUES (0, 1); SET TimeZone = 'UTC'""")
    assert one(db, "SELECT bool_and(impute((TABLE m), t)::text = t::text) FROM t WHERE id > 0")
    assert one(db, "SELECT impute((TABLE m), t)::text FROM t WHERE id = 0") == (
        '(0,1,7,2.5,$12.34,2024-02-29,"2024-02-29 12:00:00+00",23:30:00,36:00:00,f,high,Word,"{1.5,2}",101,)'
    )


def test_impute_uses_fills_and_keeps_array_bounds(db):
    fit = """SELECT kmeans_agg(h, 2, '{"missing": {"price": 0, "kind": "unknown"}}') FROM homes h"""
    filled = f"SELECT price, kind FROM impute(({fit}), (1, 120, 50, 170, NULL, NULL)::homes)"
    assert db.execute(filled).fetchone() == (0, "unknown")
    assert (
        one(db, "SELECT impute(pca_fit(ARRAY[g, 2 * g]), '[0:1]={4,NULL}'::int[])::text FROM generate_series(1, 9) g")
        == "[0:1]={4,8}"
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("impute(kmeans_agg(h), to_jsonb(1))", "expects a row"),
        ("impute(isomap_fit(ARRAY[first, second]), ARRAY[1, NULL])", "predict"),
        ("anomaly_explain(dbscan_fit(first), 1)", "anomaly_explain expects"),
        ("component_loadings(kmeans_agg(first))", "pca_fit"),
    ],
)
def test_mistakes(db, call, message):
    with pytest.raises(psycopg.Error, match=message):
        db.execute(f"SELECT {call} FROM homes h WHERE id < 50")


def test_component_loadings_name_the_features(db):
    query = "SELECT * FROM component_loadings((SELECT pca_fit(t, 1, %s) FROM (VALUES (3, 4), (-3, -4)) t(a, b)))"
    found = db.execute(query, ['{"scale": "none"}']).fetchall()
    assert found == [(1, "a", pytest.approx(0.6)), (1, "b", pytest.approx(0.8))]


def test_cluster_explain_leaves_out_values_that_do_not_matter(db):
    db.execute("CREATE TABLE t AS SELECT first, 'street ' || id % 199 AS street FROM homes")
    query = "SELECT array_agg(feature) FROM cluster_explain((SELECT kmeans_agg(t, 2) FROM t), (70, 'street 5')::t)"
    assert one(db, query) == ["first", "street=street 5"]
