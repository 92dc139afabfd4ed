"""Past its memory a query uses one temporary file, gives the same bytes, and leaves nothing behind."""

import shutil
import subprocess
import tempfile

import psycopg
import pytest
from servers import OWNER

ROWS = """
CREATE TABLE t AS
SELECT g, g % 50 AS grp, ARRAY[g % 7 + sin(g), g % 3 + cos(g), sin(3 * g)] AS v, 1 + g % 3 / 10.0 AS w
FROM generate_series(1, 150000) g
"""
FITS = "kmeans_agg(v, 5) || gmm_fit(v, 2, NULL, w)"
SHAPES = {
    "plain": f"SELECT md5({FITS}) FROM t",
    "hashed": f"SET enable_sort = off; SELECT md5({FITS}) FROM t GROUP BY grp",
    "sorted": f"SET enable_hashagg = off; SELECT md5({FITS}) FROM t GROUP BY grp % 2",
    "rollup": f"SELECT md5({FITS}) FROM t GROUP BY ROLLUP (grp % 2)",
    "window": "SELECT DISTINCT md5(kmeans_agg(v, 2) OVER (ORDER BY g / 50000)) FROM t",
    "rescan": "SELECT (SELECT md5(kmeans_agg(v, n)) FROM t) FROM generate_series(2, 4) n",
    "labels": "SELECT adjusted_rand_agg(g / 2, g / 3), silhouette_agg(v, grp % 2) FROM t",
}


@pytest.fixture
def small(db):
    db.execute(ROWS)
    db.execute("SET work_mem = '256MB'; SET max_parallel_workers_per_gather = 0; SET pg_unsupervised.work_mem = '1MB'")
    return db


def files(db):
    return db.execute("SELECT count(*) FROM pg_ls_tmpdir()").fetchone()[0]


def results(db, script):
    *settings, query = script.split(";")
    for setting in settings:
        db.execute(setting)
    return sorted(db.execute(query).fetchall())


@pytest.mark.parametrize("shape", SHAPES)
def test_memory_and_threads_do_not_change_the_bytes(small, shape):
    spilled = results(small, SHAPES[shape])
    assert files(small) == 0
    small.execute("SET temp_file_limit = '64kB'")
    with pytest.raises(psycopg.errors.ConfigurationLimitExceeded, match="temp_file_limit"):
        results(small, SHAPES[shape])
    assert files(small) == 0
    small.execute("RESET pg_unsupervised.work_mem; SET pg_unsupervised.threads = 2")
    assert results(small, SHAPES[shape]) == spilled


def test_hashed_groups_of_wide_moments_spill(small):
    query = """
    SET enable_sort = off;
    SELECT grp, round((model_info(pca_fit(array_fill(v[1], ARRAY[100]) || v, 1)) ->> 'variance_kept')::numeric, 9)
    FROM t WHERE g <= 40000 GROUP BY grp"""
    spilled = results(small, query)
    small.execute("RESET pg_unsupervised.work_mem")
    assert results(small, query) == spilled


def test_cursors_share_one_file_across_subtransactions(small):
    query = "SELECT grp, md5(kmeans_agg(v, 2)) FROM t GROUP BY grp"
    small.execute("SET enable_sort = off")
    expected = sorted(small.execute(query).fetchall())
    small.execute(f"BEGIN; DECLARE a CURSOR FOR {query}; DECLARE b CURSOR WITH HOLD FOR {query}; SAVEPOINT s")
    first, second = (small.execute(f"FETCH 3 FROM {name}").fetchall() for name in "ab")
    assert files(small) == 1
    with pytest.raises(psycopg.errors.DivisionByZero):
        small.execute("SELECT kmeans_agg(v || 1.0::float8 / (g - 140000), 2) FROM t")
    small.execute("ROLLBACK TO s")
    assert sorted(first + small.execute("FETCH ALL FROM a").fetchall()) == expected
    small.execute("COMMIT")
    assert sorted(second + small.execute("FETCH ALL FROM b").fetchall()) == expected
    assert files(small) == 0


def test_caught_errors_and_commits_in_a_procedure_leave_no_file(small):
    small.execute("""
    DO $$
    DECLARE
      fitted record;
    BEGIN
      FOR fitted IN SELECT kmeans_agg(v, 2) AS model FROM t GROUP BY grp % 3 LOOP
        BEGIN
          PERFORM kmeans_agg(v[1:2 + g / 140000], 2) FROM t;
          RAISE 'the widths differ, so this is not reached';
        EXCEPTION WHEN data_exception THEN
          ASSERT model_info(fitted.model) -> 'k' = '2';
        END;
        COMMIT;
      END LOOP;
    END $$""")
    assert files(small) == 0


def test_full_disk(small):
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        mount = ["mount", "-t", "tmpfs", "-o", "size=1m,mode=700", "tmpfs", directory]
        if not OWNER or subprocess.run(mount, check=False).returncode != 0:
            pytest.skip("mounting a small file system needs root")
        try:
            shutil.chown(directory, OWNER["user"])
            small.execute(f"CREATE TABLESPACE tiny LOCATION '{directory}'")
            small.execute("SET temp_tablespaces = tiny")
            with pytest.raises(psycopg.errors.DiskFull):
                small.execute(SHAPES["plain"])
            left = "SELECT count(*) FROM pg_tablespace t, pg_ls_tmpdir(t.oid) WHERE spcname = 'tiny'"
            assert small.execute(left).fetchone() == (0,)
            small.execute("RESET temp_tablespaces")
            small.execute("DROP TABLESPACE tiny")
        finally:
            subprocess.run(["umount", "--lazy", directory], check=True)
    assert len(results(small, SHAPES["plain"])) == 1
