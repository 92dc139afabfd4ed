"""What the tests of sharded tables share: their rows, a meter for network traffic, and comparisons of models."""

import contextlib
import os
import select
import socket
import threading

import pytest

ROWS = int(os.environ.get("SHARDED_ROWS", "120000"))
TENANTS = 6
CLUSTERS = 4
SAMPLE = """'{"rows": 5000}'"""

COLUMNS = "tenant int NOT NULL, plan text, v float8[]"

# Four blobs in 8 dimensions. The tenant shifts them a little, so that no part of the table passes for the whole.
READINGS = f"""
    SELECT i % {TENANTS} AS tenant, (ARRAY['free', 'team', 'pro'])[1 + i % 7 % 3] AS plan,
           ARRAY(SELECT 10 * (j = i % 5 % {CLUSTERS})::int + (i % {TENANTS}) / 5::float8 + hashint4(8 * i + j) / 2 ^ 30
                 FROM generate_series(0, 7) j) AS v
    FROM generate_series(1, {ROWS}) i
"""


class Meter:
    """Relays a loopback port to a server's, and counts the bytes that pass either way."""

    def __init__(self, server):
        self.bytes = 0
        self._target = ("127.0.0.1", server.port)
        self._lock = threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=[self._listener.accept()[0]], daemon=True).start()

    def _relay(self, client):
        with contextlib.suppress(OSError), client, socket.create_connection(self._target) as server:
            for end in client, server:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(1 << 20)
                if not data:
                    return
                with self._lock:
                    self.bytes += len(data)
                (server if source is client else client).sendall(data)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()


def value(db, query, *parameters):
    return db.execute(query, parameters or None).fetchone()[0]


def plan(db, query):
    return "\n".join(line for (line,) in db.execute(f"EXPLAIN (VERBOSE, COSTS OFF) {query}"))


def traffic(db, meters, label, query):
    """The bytes between the coordinator and its shards during a query. pytest -s shows them."""
    before = sum(meter.bytes for meter in meters)
    db.execute(query)
    used = sum(meter.bytes for meter in meters) - before
    print(f"\n{label}: {used:,} bytes for {ROWS:,} rows")
    return used


def assert_same_pca(db, model, expected):
    def numbers(pca):
        rows = db.execute("SELECT variance || loadings FROM pca_components(%s) ORDER BY component", [pca])
        return [number for (row,) in rows for number in row]

    assert value(db, "SELECT model_info(%s)", model)["rows"] == ROWS
    assert numbers(model) == pytest.approx(numbers(expected), rel=1e-9, abs=1e-9)


def assert_near_full_fit(db, model):
    """`model` comes from samples of the rows in the coordinator's table local_readings."""
    info = value(db, "SELECT model_info(%s)", model)
    assert (info["k"], info["rows"], info["estimated"]) == (CLUSTERS, ROWS, True)
    error = value(db, "SELECT sum(distance_to_center(%s, v) ^ 2) FROM local_readings", model)
    full = value(db, f"SELECT model_info(kmeans_agg(v, {CLUSTERS})) FROM local_readings")
    assert error == pytest.approx(full["sse"], rel=0.005)
