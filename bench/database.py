"""Loads tables, and times queries."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import psycopg
from datasets import Array, Dataset

COPY_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
COPY_TRAILER = b"\xff\xff"
ELEMENT_TYPES = {4: ("real", 700), 8: ("float8", 701)}


def copy_records(rows: Array) -> bytes:
    """Binary COPY records with one array column."""
    size = rows.itemsize
    element = np.dtype([("length", ">i4"), ("value", f">f{size}")])
    records = np.empty(len(rows), [("fields", ">i2"), ("header", ">i4", 6), ("elements", element, rows.shape[1])])
    records["fields"] = 1
    records["header"] = [20 + element.itemsize * rows.shape[1], 1, 0, ELEMENT_TYPES[size][1], rows.shape[1], 1]
    records["elements"]["length"] = size
    records["elements"]["value"] = rows
    return records.tobytes()


class Database:
    """A connection to the server that the PG* variables name, at its default settings."""

    def __init__(self) -> None:
        self.connection = psycopg.connect(autocommit=True, prepare_threshold=None)
        self.run("CREATE EXTENSION IF NOT EXISTS pg_unsupervised")

    def run(self, query: str, parameters: Sequence[object] | None = None) -> list[tuple[Any, ...]]:
        cursor = self.connection.execute(query.encode(), parameters, binary=True)
        return cursor.fetchall() if cursor.description else []

    def value(self, query: str, parameters: Sequence[object] | None = None) -> Any:
        return self.run(query, parameters)[0][0]

    def timed(self, query: str, parameters: Sequence[object] | None = None) -> tuple[float, list[tuple[Any, ...]]]:
        start = time.perf_counter()
        rows = self.run(query, parameters)
        return time.perf_counter() - start, rows

    def seconds(self, query: str, parameters: Sequence[object] | None = None, runs: int = 5) -> float:
        return float(np.median([self.timed(query, parameters)[0] for _ in range(runs)]))

    def info(self, model: bytes) -> Any:
        return self.value("SELECT model_info(%s)", [model])

    def exists(self, table: str) -> bool:
        return self.value("SELECT to_regclass(%s)", [table]) is not None

    def derive(self, table: str, query: str) -> str:
        if not self.exists(table):
            self.run(f"CREATE TABLE {table} AS {query}")
            self.settle(table)
        return table

    def fill(self, table: str, rows: Array) -> None:
        self.run(f"CREATE TABLE {table} (v {ELEMENT_TYPES[rows.itemsize][0]}[])")
        self.copy_rows(table, rows)

    def copy_rows(self, table: str, rows: Array) -> None:
        with self.connection.cursor().copy(f"COPY {table} (v) FROM STDIN (FORMAT binary)".encode()) as copy:
            copy.write(COPY_HEADER)
            for part in np.array_split(rows, rows.nbytes // 10**7 + 1):
                copy.write(copy_records(part))
            copy.write(COPY_TRAILER)

    def load(self, dataset: Dataset) -> str:
        """The name of a warm table with the rows in column v."""
        if not self.exists(dataset.table):
            self.fill(dataset.table, dataset.rows())
            self.settle(dataset.table)
        self.run(f"SELECT sum(v[1]) FROM {dataset.table}")
        return dataset.table

    def load_numbered(self, dataset: Dataset) -> str:
        """Likewise with each row's number, and with its vector uncompressed, as pgvector stores it."""
        table = f"{dataset.table}_numbered"
        if not self.exists(table):
            self.run(f"CREATE TABLE {table} (id int GENERATED ALWAYS AS IDENTITY (MINVALUE 0), v real[])")
            self.run(f"ALTER TABLE {table} ALTER v SET STORAGE EXTERNAL")
            self.copy_rows(table, dataset.rows())
            self.settle(table)
        self.run(f"SELECT sum(v[1]) FROM {table}")
        return table

    def as_columns(self, dataset: Dataset) -> str:
        columns = ", ".join(f"v[{j}] AS c{j}" for j in range(1, dataset.rows().shape[1] + 1))
        return self.derive(f"{dataset.table}_named", f"SELECT {columns} FROM {self.load(dataset)}")

    def settle(self, table: str) -> None:
        self.run(f"VACUUM (FREEZE, ANALYZE) {table}")
        self.run("CHECKPOINT")

    def scan_seconds(self, table: str) -> float:
        return self.seconds(f"SELECT sum(v[1]) FROM {table}")
