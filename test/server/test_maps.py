"""umap_fit and umap_project as users call them."""

import csv
from pathlib import Path

import pytest
from psycopg import errors

ROWS = """
CREATE TABLE t AS
SELECT g, g % 3 AS grp, 40 * (g % 3) + sin(g) AS x, 20 * (g % 3) + cos(3 * g) AS y, 'kind ' || g % 3 AS kind
FROM generate_series(1, 300) g
"""
csv.field_size_limit(1 << 20)
STORED = list(csv.DictReader((Path(__file__).parents[1] / "data/maps.csv").read_text().splitlines()))


@pytest.mark.parametrize(
    ("features", "options"),
    [
        ("ARRAY[x, y]", "{}"),
        ("ROW(x, y, kind)", '{"neighbors": 5, "min_dist": 0}'),
        ("ARRAY[x, y, 30]", '{"metric": "cosine"}'),
        ("point(x, y)", '{"metric": "haversine", "landmarks": 100}'),
    ],
)
def test_new_rows_land_beside_their_group(db, features, options):
    db.execute(ROWS)
    query = f"""
    WITH placed AS MATERIALIZED (
      SELECT g, grp, point(p[1], p[2]) AS place
      FROM t, umap_project((SELECT umap_fit({features}, 2, '{options}') FROM t WHERE g <= 200), {features}) p)
    SELECT count(*) FROM placed new
    WHERE g > 200 AND grp = (SELECT grp FROM placed WHERE g <= 200 ORDER BY place <-> new.place LIMIT 1)"""
    assert db.execute(query).fetchone() == (100,)


def test_defaults_small_groups_and_nulls(db):
    info, place, missing = db.execute("""
    SELECT model_info(m), umap_project(m, ARRAY[1, 2]), umap_project(m, ARRAY[1, NULL])
    FROM (SELECT umap_fit(ARRAY[1, 2]) AS m) s""").fetchone()
    assert (info["method"], info["k"], info["estimated"]) == ("umap", 2, False)
    assert (info["options"]["min_dist"], info["options"]["metric"]) == (0.1, "euclidean")
    assert (place, missing) == ([0, 0], None)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("umap_fit(1, 101)", errors.ProgramLimitExceeded, "at most 100"),
        ("""umap_fit(1, 2, '{"min_dist": 2}')""", errors.InvalidParameterValue, "from 0 to 1"),
        ("umap_project(pca_fit(1), 1)", errors.InvalidParameterValue, "a model from umap_fit"),
    ],
)
def test_mistakes(db, call, error, message):
    with pytest.raises(error, match=message):
        db.execute(f"SELECT {call}")


@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored["name"])
def test_a_stored_map_gives_what_it_gave(db, stored):
    query = stored["query"].replace("$1", f"'{stored['model']}'::bytea")
    before = [float(number) for number in stored["result"].strip("{}").split(",")]
    # The search is in single precision, whose last bits differ between CPUs.
    assert db.execute(query).fetchone()[0] == pytest.approx(before, abs=1e-3)
