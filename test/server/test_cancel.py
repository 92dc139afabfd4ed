"""A cancel ends any fit or scorer within a second, and leaves the connection as it was."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

TABLES = """
CREATE TABLE narrow AS SELECT ARRAY[random(), random(), random(), random()] AS v FROM generate_series(1, 300000);
CREATE TABLE base AS SELECT array_agg(random())::real[] AS v FROM generate_series(1, 6000);
CREATE VIEW wide AS SELECT v[g:g + 2999] AS v, g FROM base, generate_series(1, 3000) g;
"""
MANY_RESTARTS = """SELECT kmeans_agg(v, 2000, '{"restarts": 5000}') FROM narrow"""
WIDE_PCA = "SELECT pca_fit(v) FROM wide"

# Each runs for far longer than its last timeout, and the timeouts fall in different phases.
LONG_QUERIES = [
    (MANY_RESTARTS, [20, 200, 1000]),
    (WIDE_PCA, [200, 1000, 2500]),
    ("SELECT pca_fit(v) FROM wide WHERE g <= 2500", [600, 1200]),
    ("SELECT pca_fit(v, 128) FROM wide, generate_series(1, 300) n WHERE g <= 300 GROUP BY n", [1200, 1800]),
    ("SELECT factor_fit(v, 200) FROM wide WHERE g <= 300", [600, 1500]),
    ("SELECT ica_fit(v[1:600]) FROM wide", [300, 1500]),
    ("""SELECT kmeans_agg(v, NULL, '{"k_max": 20000}') FROM narrow""", [300, 1500]),
    ("SELECT gmm_fit(v[1:2000], 4) FROM wide", [300, 1000, 2500]),
    ("""SELECT gmm_fit(v, 3000, '{"tol": 0, "restarts": 50}') FROM narrow""", [300, 2000]),
    ("""SELECT spectral_fit(v, 400, '{"neighbors": 60}') FROM narrow""", [300, 1200, 2500]),
    ("SELECT topic_fit(v || v) FROM narrow, generate_series(1, 20) n GROUP BY n", [1500, 3000]),
    ("SELECT topic_fit(v) FROM wide, generate_series(1, 200) n WHERE g <= 300 GROUP BY n", [1500]),
    ("""SELECT hdbscan_fit(v, 5, '{"min_samples": 5000}') FROM narrow""", [300, 1500]),
    ("""SELECT hdbscan_fit(v || v || v, 5, '{"landmarks": 300000}') FROM narrow""", [500, 2000]),
    ("""SELECT dbscan_fit(v || v || v, 0.07, '{"landmarks": 300000}') FROM narrow""", [300, 1000, 2500]),
    ("""SELECT isomap_fit(v, 4, '{"neighbors": 60}') FROM narrow""", [500, 1500]),
    ("SELECT umap_fit(v, 30) FROM narrow", [300, 1200, 2500]),
    ("SELECT sum((umap_project((SELECT umap_fit(v) FROM wide WHERE g <= 300), v))[1]) FROM wide, narrow n(u)", [1500]),
    ("""SELECT lle_fit(v, 2, '{"landmarks": 25000}') FROM narrow""", [300, 2000]),
    ("SELECT sum((lle_project((SELECT lle_fit(v) FROM wide WHERE g <= 300), v))[1]) FROM wide, narrow n(u)", [1500]),
    ("""SELECT kmeans_agg(v, 1000, '{"balance": true}') FROM narrow""", [1000, 2500]),
    ("""SELECT kmeans_agg(v, NULL, '{"max_radius": 0.04}') FROM narrow""", [300, 2000]),
    ("""SELECT gmm_fit(v, 300, '{"stability": true}') FROM narrow""", [2000]),
    ("SELECT anomaly_fit(v[1:250]) FROM wide, generate_series(1, 1000) n GROUP BY n", [1500]),
    ("SELECT anomaly_explain((SELECT pca_fit(v) FROM wide WHERE g <= 300), v) FROM wide", [1500]),
    ("SELECT impute((SELECT pca_fit(v) FROM wide WHERE g <= 300), v[2:] || NULL::real) FROM wide, narrow n(u)", [1000]),
    (
        """SELECT rules_agg(t, (a * b * 999)::int, '{"conditions": 16}')
           FROM (SELECT v[1] AS a, v[2] AS b, v[3] AS c FROM narrow) t""",
        [100, 1000],
    ),
    ("SELECT keywords_agg(1, repeat('a few words ', 3000000)) FROM wide", [500]),
    ("SELECT silhouette_agg(v[1:400], g % 3) FROM wide, generate_series(1, 1000) n GROUP BY n", [1000]),
    (
        "SELECT sum(cluster_assign((SELECT kmeans_agg(v, 500) FROM wide WHERE g <= 500), v)) FROM wide, narrow n(u)",
        [1000],
    ),
]


def private_megabytes(pid):
    fields = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(fields["RssAnon"].split()[0]) / 1024


def thread_count(pid):
    return len(list(Path(f"/proc/{pid}/task").iterdir()))


def lateness(db, query, milliseconds):
    db.execute(f"SET statement_timeout = {milliseconds}")
    start = time.monotonic()
    with pytest.raises(psycopg.errors.QueryCanceled):
        db.execute(query)
    return time.monotonic() - start - milliseconds / 1000


def assert_usable(db):
    db.execute("RESET statement_timeout")
    assert thread_count(db.info.backend_pid) == 1
    assert db.execute("SELECT model_info(kmeans_agg(g, 1)) -> 'sse' FROM generate_series(1, 3) g").fetchone() == (2,)


@pytest.mark.parametrize(("query", "timeouts"), LONG_QUERIES)
def test_statement_timeout(db, query, timeouts):
    db.execute(TABLES)
    db.execute("SET pg_unsupervised.work_mem = '1GB'")
    for milliseconds in timeouts:
        assert lateness(db, query, milliseconds) < 1
    assert_usable(db)


@pytest.mark.parametrize("query", [MANY_RESTARTS, WIDE_PCA])
def test_repeated_timeouts_do_not_grow_the_backend(db, query):
    db.execute(TABLES)
    sizes = []
    for _ in range(20):
        assert lateness(db, query, 200) < 1
        assert_usable(db)
        sizes.append(private_megabytes(db.info.backend_pid))
    assert min(sizes[-5:]) < max(sizes[:5]) + 4


@pytest.mark.parametrize(
    ("function", "message"),
    [("pg_cancel_backend", "due to user request"), ("pg_terminate_backend", "due to administrator command")],
)
@pytest.mark.parametrize("query", [MANY_RESTARTS, WIDE_PCA])
def test_signal_with_threads_running(db, database, function, message, query):
    db.execute(TABLES)
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("one core starts no threads")
    with psycopg.connect(dbname=database, autocommit=True) as victim, ThreadPoolExecutor() as pool:
        pid = victim.info.backend_pid
        running = pool.submit(victim.execute, query)
        while thread_count(pid) == 1 and not running.done():
            time.sleep(0.01)
        time.sleep(0.2)
        db.execute(f"SELECT {function}({pid})")
        with pytest.raises(psycopg.OperationalError, match=message):
            running.result(timeout=1)
    # A crash would have restarted the server, and broken this connection too.
    time.sleep(0.3)
    assert_usable(db)


def test_progress_notices_name_the_phase(db):
    db.execute(TABLES)
    notices = []
    db.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    db.execute("SET pg_unsupervised.progress = -1")
    lateness(db, MANY_RESTARTS, 500)
    assert notices == []
    db.execute("SET pg_unsupervised.progress = '100ms'")
    lateness(db, MANY_RESTARTS, 2000)
    assert 2 <= len(notices) <= 21
    assert any("searching for centers" in notice for notice in notices)
