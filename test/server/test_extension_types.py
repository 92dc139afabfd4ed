"""Features of pgvector's and PostGIS's types, against the real extensions."""

import psycopg
import pytest


def install(db, extension):
    if not db.execute("SELECT FROM pg_available_extensions WHERE name = %s", [extension]).rowcount:
        pytest.skip(f"{extension} is not installed")
    db.execute(f"CREATE SCHEMA elsewhere; CREATE EXTENSION {extension} SCHEMA elsewhere")
    db.execute("SET search_path = public, elsewhere")


@pytest.fixture
def vectors(db):
    install(db, "vector")
    # Every value is exact in half precision, the subnormal 2^-20 too. At this width a vector is toasted.
    db.execute("""
    CREATE TABLE t AS SELECT g, a, a::vector AS dense, a::halfvec AS half, a::vector::sparsevec AS sparse
    FROM (SELECT g, ARRAY(SELECT CASE j WHEN 1 THEN 2 ^ -20 ELSE (g * j % 7 - 3) * (j % 3) / 4.0 + g % 2 END
                          FROM generate_series(1, 600) j)::real[] AS a FROM generate_series(1, 60) g) s""")
    return db


@pytest.mark.parametrize("column", ["dense", "half", "sparse"])
def test_vectors_fit_and_score_as_arrays(vectors, column):
    fits = f"""
    SELECT kmeans_agg({column}, 3) = kmeans_agg(a, 3), gmm_fit(ROW(g, {column}), 1) = gmm_fit(ROW(g, a), 1) FROM t"""
    assert vectors.execute(fits).fetchone() == (True, True)
    scores = (
        f"SELECT bool_and(pca_project(m, {column}) = pca_project(m, a)) FROM t, (SELECT pca_fit(a, 3) AS m FROM t) s"
    )
    assert vectors.execute(scores).fetchone() == (True,)


@pytest.mark.parametrize("column", ["dense", "half", "sparse"])
def test_vectors_map_as_arrays(vectors, column):
    query = f"""
    SELECT bool_and(umap_project(m, {column}) = umap_project(n, a))
    FROM t, (SELECT umap_fit({column}) AS m, umap_fit(a) AS n FROM t) s"""
    assert vectors.execute(query).fetchone() == (True,)


def test_a_vector_in_json(vectors):
    query = """
    SELECT bool_and(cluster_assign(m, to_jsonb(t)) = cluster_assign(m, t))
    FROM t, (SELECT kmeans_agg(t, 5, '{"columns": ["dense", "half", "sparse"]}') AS m FROM t) s"""
    assert vectors.execute(query).fetchone() == (True,)


def test_cosine_is_pgvectors(vectors):
    query = """
    SELECT max(abs((cluster_distances(m, dense))[cluster] - (dense <=> center::vector)))
    FROM t, (SELECT kmeans_agg(dense, 2, '{"metric": "cosine"}') AS m FROM t) s, cluster_centers(m)"""
    assert vectors.execute(query).fetchone()[0] < 1e-6


def test_a_sparse_vector_past_the_limit(vectors):
    with pytest.raises(psycopg.errors.ProgramLimitExceeded):
        vectors.execute("SELECT kmeans_agg('{1:1}/1000000000'::sparsevec, 1)")


@pytest.fixture
def places(db):
    install(db, "postgis")
    db.execute("""
    CREATE TABLE t AS
    SELECT lon, lat, ST_MakePoint(lon, lat) AS plain, ST_SetSRID(ST_MakePoint(lon, lat), 4326) AS degrees
    FROM (SELECT 170 * (g % 3 - 1) + 9 * sin(g) AS lon, 50 + 5 * cos(7 * g) AS lat FROM generate_series(1, 90) g) s""")
    return db


def test_degrees_default_to_haversine(places):
    query = """
    SELECT (SELECT array_agg(center) FROM cluster_centers(m)), model_info(m) -> 'options' ->> 'metric'
    FROM (SELECT kmeans_agg({}) AS m FROM t) s"""

    def fit(arguments):
        return places.execute(query.format(arguments)).fetchone()

    on_sphere = fit("""ARRAY[lon, lat], 2, '{"metric": "haversine"}'""")
    flat = fit("ARRAY[lon, lat], 2")
    assert on_sphere != flat
    assert fit("degrees, 2") == fit("degrees::geography, 2") == on_sphere
    assert fit("plain, 2") == fit("""degrees, 2, '{"metric": "euclidean"}'""") == flat


def test_meters_are_postgis_meters(places):
    query = """
    SELECT max(abs((cluster_distances(m, degrees))[cluster]
                   / ST_Distance(degrees::geography, ST_Point(center[1], center[2])::geography, false) - 1))
    FROM t, (SELECT kmeans_agg(degrees, 2) AS m FROM t) s, cluster_centers(m)"""
    assert places.execute(query).fetchone()[0] < 1e-7


def test_other_geometries(places):
    query = "SELECT model_info(kmeans_agg(g::geometry, 1)) -> 'rows_skipped' FROM unnest(%s::text[]) g"
    assert places.execute(query, [["POINT(1 2)", "POINT EMPTY"]]).fetchone() == (1,)
    for bad in ["LINESTRING(0 0, 1 1)"], ["POINT(1 2)", "SRID=4326;POINT(1 2)"]:
        with pytest.raises(psycopg.errors.DataException):
            places.execute(query, [bad])


def test_any_system_in_degrees_defaults_to_haversine(places):
    query = "SELECT model_info(kmeans_agg(ST_SetSRID(ST_Force3D(plain), %s::int), 2)) FROM t"
    # NAD83 and ETRS89 are in degrees, web Mercator in meters, and NTF (Paris) in grads.
    infos = [places.execute(query, [srid]).fetchone()[0] for srid in (4269, 4258, 3857, 4807)]
    kinds = [(info["options"]["metric"], info["dimensions"]) for info in infos]
    assert kinds == [("haversine", 2), ("haversine", 2), ("euclidean", 3), ("euclidean", 3)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT kmeans_agg(ST_SetSRID(plain, CASE WHEN lon < 0 THEN 3857 ELSE 32633 END), 2) FROM t",
        "SELECT cluster_assign(kmeans_agg(ST_SetSRID(plain, 3857), 2), ST_SetSRID(ST_Point(1, 2), 32633)) FROM t",
        """SELECT kmeans_agg(s, 2)
           FROM (SELECT feature_sketch(ST_SetSRID(plain, srid)) s FROM t, unnest('{3857,32633}'::int[]) srid
                 GROUP BY srid) sketches""",
    ],
)
def test_two_systems_do_not_mix(places, query):
    with pytest.raises(psycopg.errors.DataException, match="expected points of SRID"):
        places.execute(query)


def test_a_place_is_a_column_like_any_other(places):
    query = """
    SELECT adjusted_rand_agg(round(lon / 170), cluster_assign(m, ROW(degrees, 1)))
    FROM t, (SELECT kmeans_agg(ROW(degrees, 1), 3) AS m FROM t) s"""
    assert places.execute(query).fetchone() == (1,)
