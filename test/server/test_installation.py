"""What CREATE EXTENSION needs and leaves behind."""

from pathlib import Path

import psycopg
import pytest

FUNCTIONS = """
    SELECT p.oid::regprocedure::text, obj_description(p.oid, 'pg_proc'), pronamespace::regnamespace::text
    FROM pg_proc p
    JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = ('pg_proc'::regclass, p.oid, 'e')
    JOIN pg_extension e ON e.oid = d.refobjid AND extname = 'pg_unsupervised'"""


# All that the catalog says of each member of the extension, without its OIDs.
CATALOG = """
    SELECT pg_describe_object(classid, objid, 0), obj_description(objid, classid::regclass::name),
           to_jsonb(p) - 'oid' - 'prorettype', prorettype::regtype::text, to_jsonb(a),
           ARRAY(SELECT attname || ' ' || atttypid::regtype FROM pg_attribute WHERE attrelid = typrelid ORDER BY attnum)
    FROM pg_depend
    JOIN pg_extension e ON e.oid = refobjid AND deptype = 'e' AND extname = 'pg_unsupervised'
    LEFT JOIN pg_type t ON t.oid = objid
    LEFT JOIN pg_proc p ON p.oid = objid
    LEFT JOIN pg_aggregate a ON aggfnoid = objid ORDER BY 1"""
RELEASED = [path.stem for path in sorted((Path(__file__).parents[2] / "sql/released").glob("*.sql"))]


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


@pytest.mark.parametrize("version", RELEASED)
def test_an_upgrade_gives_the_catalog_of_a_fresh_install(db, version):
    fresh = db.execute(CATALOG).fetchall()
    db.execute(f"""
    DROP EXTENSION pg_unsupervised; CREATE EXTENSION pg_unsupervised VERSION '{version}';
    CREATE VIEW model AS SELECT kmeans_agg(x, 2) AS m, pca_fit(x) AS p FROM unnest(ARRAY[1, 2, 9]) x;
    CREATE VIEW sizes AS SELECT size, cluster_assign(m, 9), pca_project(p, 4) FROM model, cluster_centers(m);
    ALTER EXTENSION pg_unsupervised UPDATE""")
    assert db.execute(CATALOG).fetchall() == fresh
    assert db.execute("TABLE sizes").fetchall() == [(2, 2, [0]), (1, 2, [0])]
