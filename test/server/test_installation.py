"""What CREATE EXTENSION needs and leaves behind."""

import psycopg
import pytest

FUNCTIONS = """
    SELECT p.oid::regprocedure::text, obj_description(p.oid, 'pg_proc'), pronamespace::regnamespace::text
    FROM pg_proc p
    JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = ('pg_proc'::regclass, p.oid, 'e')
    JOIN pg_extension e ON e.oid = d.refobjid AND extname = 'pg_unsupervised'"""


def cluster_sizes(db, schema):
    model = f"SELECT {schema}.kmeans_agg(x, 2) FROM unnest(ARRAY[1, 2, 9]) x"
    return [size for (size,) in db.execute(f"SELECT size FROM {schema}.cluster_centers(({model}))")]


def test_every_function_has_a_comment(db):
    functions = db.execute(FUNCTIONS).fetchall()
    assert functions
    assert [name for name, comment, _ in functions if not (comment or "").endswith(".")] == []


def test_the_owner_of_a_database_can_install_it_and_others_cannot(db, database):
    owner, guest = f"{database}_owner", f"{database}_guest"
    db.execute(f"DROP EXTENSION pg_unsupervised; CREATE ROLE {owner} LOGIN; CREATE ROLE {guest} LOGIN")
    db.execute(f"ALTER DATABASE {database} OWNER TO {owner}")
    with psycopg.connect(dbname=database, user=guest) as other, pytest.raises(psycopg.errors.InsufficientPrivilege):
        other.execute("CREATE EXTENSION pg_unsupervised")
    with psycopg.connect(dbname=database, user=owner) as own:
        own.execute("CREATE EXTENSION pg_unsupervised")
        assert cluster_sizes(own, "public") == [2, 1]


def test_it_moves_to_another_schema(db):
    db.execute("CREATE SCHEMA moved; ALTER EXTENSION pg_unsupervised SET SCHEMA moved; SET search_path = ''")
    assert {schema for _, _, schema in db.execute(FUNCTIONS)} == {"moved"}
    assert cluster_sizes(db, "moved") == [2, 1]
