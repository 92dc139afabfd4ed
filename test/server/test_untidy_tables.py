"""Tables as people have them give the answers of clean ones, with no options."""

from pathlib import Path

import psycopg
import pytest

DATA = Path(__file__).parents[1] / "data"
CLUSTERINGS = ["kmeans_agg", "gmm_fit", "hdbscan_fit", "spectral_fit"]


@pytest.fixture
def t(db):
    """Three groups of 200, twelve deviations apart in each of a, b and c."""
    db.execute("""
    SELECT setseed(0.25);
    CREATE FUNCTION noise() RETURNS float8 RETURN sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random());
    CREATE TABLE t AS SELECT g AS id, 12 * (g % 3) + noise() AS a, 12 * (g % 3) + noise() AS b,
                             noise() - 12 * (g % 3) AS c
    FROM generate_series(1, 600) g""")
    return db


def one(db, query, *arguments):
    return db.execute(query, arguments or None).fetchone()[0]


def agreement(db, fit, rows):
    """The adjusted Rand index of the fit's clusters against the three groups."""
    query = f"""WITH r AS ({rows}), m AS MATERIALIZED (SELECT {fit} AS model FROM r)
                SELECT adjusted_rand_agg(id % 3, cluster_assign(model, r)) FROM r, m"""
    return one(db, query)


def info(db, fit, rows):
    return one(db, f"SELECT model_info({fit}) FROM ({rows}) r")


def notices_of(db, query):
    notices = []
    db.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    db.execute(query)
    return notices


@pytest.mark.parametrize("function", CLUSTERINGS)
def test_gaps_make_no_clusters(t, function):
    rows = "SELECT id, CASE WHEN id % 5 > 0 THEN a END AS a, b, c FROM t"
    assert agreement(t, f"{function}(r)", rows) > 0.95


@pytest.mark.parametrize("function", ["kmeans_agg", "gmm_fit", "pca_fit", "factor_fit"])
def test_a_gap_is_no_anomaly(t, function):
    query = f"""SELECT avg((anomaly_percentile(m, ROW(NULL::float8, b, c)) > 0.99)::int)
                FROM t, (SELECT {function}(ROW(a, b, c)) AS m FROM t) f"""
    assert one(t, query) < 0.03


@pytest.mark.parametrize("function", CLUSTERINGS)
def test_a_wild_code_does_not_hide_the_groups(t, function):
    rows = "SELECT id, CASE id WHEN 9 THEN 9999 ELSE a END AS a, noise() AS other FROM t"
    assert (
        agreement(
            t, """kmeans_agg(r, 3, '{"columns": ["a"]}')""" if function == "kmeans_agg" else f"{function}(r)", rows
        )
        > 0.9
    )


def test_a_rare_flag_does_not_take_a_cluster(t):
    assert agreement(t, "kmeans_agg(r, 3)", "SELECT id, a, (id % 40 = 0)::int AS flag FROM t") == 1


def test_case_and_spaces_do_not_tell_values_apart(t):
    rows = "SELECT (ARRAY['red', ' RED', 'Blue', 'blue '])[id % 4 + 1] AS color FROM t"
    assert len(info(t, "kmeans_agg(r, 2)", rows)["features"]) == 2
    assert len(info(t, """kmeans_agg(r, 2, '{"text": "exact"}')""", rows)["features"]) == 4


@pytest.mark.parametrize("name", ["OrderID", "order id", "orderId", "ID"])
def test_identifiers_are_left_out_in_any_spelling(t, name):
    assert info(t, "kmeans_agg(r, 3)", f'SELECT id AS "{name}", a AS paid FROM t')["features"] == ["paid"]


def test_one_error_names_all_columns_that_were_left_as_text(t):
    rows = """SELECT b, CASE id WHEN 1 THEN 'n/a' ELSE round(a::numeric, 1)::text END AS price,
                     (date '2020-01-01' + id % 90)::text AS day FROM t"""
    with pytest.raises(psycopg.errors.DatatypeMismatch, match=r'(?s)"price".*"day"'):
        info(t, "kmeans_agg(r, 3)", rows)


def test_one_notice_names_all_columns_that_were_left_out(t):
    (notice,) = notices_of(t, "SELECT kmeans_agg(r, 3) FROM (SELECT id, a, 'note ' || id AS remark FROM t) r")
    assert "id" in notice
    assert "remark" in notice


def test_midnight_has_no_edge(t):
    rows = "SELECT id, time '00:00' + id % 3 * interval '8 h' + (id % 61 - 30) * interval '1 min' AS at FROM t"
    assert agreement(t, "kmeans_agg(r, 3)", rows) == 1


def test_bits_are_features(t):
    query = """SELECT array_agg(center ORDER BY center)
               FROM cluster_centers((SELECT kmeans_agg((id % 2 + 5)::bit(3), 2) FROM t))"""
    assert one(t, query) == [[1, 0, 1], [1, 1, 0]]


@pytest.mark.parametrize("function", ["kmeans_agg", "gmm_fit"])
def test_structure_tells_groups_from_one_gaussian(t, function):
    assert info(t, f"{function}(r)", "SELECT a, b, c FROM t")["structure"] == "clear"
    assert info(t, f"{function}(r)", "SELECT noise() AS x, noise() AS y, noise() AS z FROM t")["structure"] == "none"


def test_k_does_not_follow_k_max_where_nothing_stands_out(t):
    t.execute("CREATE TABLE flat AS SELECT ARRAY[noise(), noise(), noise(), noise()] AS v FROM t")
    chosen = [info(t, f"""kmeans_agg(v, NULL, '{{"k_max": {most}}}')""", "TABLE flat")["k"] for most in (30, 200)]
    assert max(chosen) <= min(12, min(chosen) + 2)


@pytest.mark.parametrize("function", ["pca_fit", "ica_fit", "factor_fit"])
def test_far_along_a_component_is_an_anomaly(t, function):
    query = f"""SELECT anomaly_score(m, ROW(900, 900, -900)) > (SELECT max(anomaly_score(m, ROW(a, b, c))) FROM t)
                FROM (SELECT {function}(ROW(a, b, c)) AS m FROM t) f"""
    assert one(t, query)


@pytest.mark.parametrize("strange", ["ROW(0, 'new'::text, 1)", "ROW(0, 'v0'::text, 2)"])
def test_what_training_never_saw_is_strange_and_keeps_its_cluster(t, strange):
    usual = "ROW(0, 'v0'::text, 1)"
    query = f"""SELECT anomaly_score(m, {strange}) > anomaly_score(m, {usual})
                       AND cluster_assign(m, {strange}) = cluster_assign(m, {usual})
                FROM (SELECT kmeans_agg(ROW(a, 'v' || id % 3, 1), 3) AS m FROM t) f"""
    assert one(t, query)


@pytest.mark.parametrize("jitter", [0, 1e-9])
def test_rounded_rows_keep_their_groups(t, jitter):
    rows = f"SELECT id, round(a) + {jitter} * noise() AS a, round(b) AS b FROM t"
    assert agreement(t, "hdbscan_fit(r, 15)", rows) > 0.9


def test_three_columns_determine_one_factor(t):
    assert info(t, "factor_fit(r, 2)", "SELECT a, b, c FROM t")["k"] == 1


def test_a_category_is_no_factor(t):
    assert info(t, "factor_fit(r)", "SELECT a, b, c, 'v' || id % 7 AS kind FROM t")["k"] == 1


def test_a_sketch_of_the_first_release_merges_with_a_new_one(db):
    rows = "SELECT nullif(g % 10, 3) AS x, (ARRAY['up', 'Up ', 'down'])[g % 3 + 1] AS way FROM generate_series(1, 60) g"
    query = f"""WITH sketches AS (SELECT decode(%s, 'hex') AS s UNION ALL SELECT feature_sketch(r) FROM ({rows}) r)
                SELECT size, center FROM cluster_centers((SELECT kmeans_agg(s, 1) FROM sketches))"""
    stored = (DATA / "format1_sketch.hex").read_text()
    size, center = db.execute(query.replace("% ", "%% "), [stored]).fetchone()
    assert size == 120
    assert center[0] == pytest.approx(42 / 9, rel=0.03)
    assert sorted(center[1:]) == pytest.approx([1 / 3, 2 / 3])


def test_an_even_square_is_not_clear_by_chance(db):
    db.execute("SELECT setseed(0.3)")
    fits = """SELECT model_info(kmeans_agg(ARRAY[random(), random()])) ->> 'structure'
              FROM generate_series(1, 40 * 600) g GROUP BY g % 40"""
    assert {structure for (structure,) in db.execute(fits)} == {"none"}
