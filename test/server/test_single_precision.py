"""PCA multiplies wide `real` rows in single precision. NumPy's decomposition of the same values is the reference."""

import numpy as np
import pytest

ROWS, WIDTH = 900, 261


def fitted(db, rows, n, workers=0):
    db.execute("CREATE TABLE t (v real[])")
    db.execute("ALTER TABLE t ALTER v SET STORAGE PLAIN")
    db.cursor().executemany("INSERT INTO t VALUES (%s::float8[])", [(row,) for row in rows.tolist()])
    db.execute(f"ALTER TABLE t SET (parallel_workers = {workers})")
    db.execute("SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0")
    query = f"SELECT variance FROM pca_components((SELECT pca_fit(v, {n}) FROM t))"
    assert any("Partial" in line for (line,) in db.execute(f"EXPLAIN {query}")) == (workers > 0)
    return [variance for (variance,) in db.execute(query)]


def variances(rows, n):
    rows = rows.astype("f8")
    return np.linalg.svd(rows - rows.mean(axis=0), compute_uv=False)[:n] ** 2 / (len(rows) - 1)


@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (1, 1e4), (1e30, 0), (1e-30, 0)])
def test_variances_agree_at_any_magnitude(db, factor, offset):
    rows = (np.random.default_rng(1).normal(size=(ROWS, WIDTH)) * factor + offset).astype("f4")
    assert fitted(db, rows, WIDTH) == pytest.approx(variances(rows, WIDTH), rel=1e-6, abs=0)


def test_one_huge_column_hides_no_small_component(db):
    rows = np.random.default_rng(2).normal(size=(ROWS, WIDTH)).astype("f4")
    rows[:, 0] *= 1e4
    assert fitted(db, rows, 10) == pytest.approx(variances(rows, 10), rel=1e-6)


@pytest.mark.parametrize("workers", [0, 2])
def test_rounding_makes_no_component(db, workers):
    random = np.random.default_rng(3)
    rows = (random.integers(-9, 9, (ROWS, 3)) @ random.integers(-9, 9, (3, WIDTH))).astype("f4")
    assert fitted(db, rows, 10, workers) == pytest.approx(variances(rows, 3), rel=1e-6)
