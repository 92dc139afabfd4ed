"""Tests against a real server. Run them with: scripts/with-server /usr/bin/python3 -m pytest test/server"""

import itertools
import os

import psycopg
import pytest

NUMBERS = itertools.count()


@pytest.fixture
def database():
    """The name of a new database that has the extension."""
    name = f"test_{os.getpid()}_{next(NUMBERS)}"
    with psycopg.connect(autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        with psycopg.connect(dbname=name, autocommit=True) as connection:
            connection.execute("CREATE EXTENSION pg_unsupervised")
        yield name
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def db(database):
    with psycopg.connect(dbname=database, autocommit=True) as connection:
        yield connection
