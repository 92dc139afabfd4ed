"""A call site in PL/pgSQL lives for a whole transaction, and must follow every change of its types."""

import psycopg
import pytest

TRIGGER = """
CREATE TYPE plan AS ENUM ('free', 'paid');
CREATE TABLE customers (spare text, spend float8, visits int, plan plan, distance float8);
CREATE TABLE models AS
SELECT kmeans_agg(t, 1, '{"scale": "none"}') AS model FROM (VALUES (10, 20, 'paid')) t(spend, visits, plan);
CREATE FUNCTION measure() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE model bytea := (SELECT model FROM models);
BEGIN NEW.distance := distance_to_center(model, NEW); RETURN NEW; END $$;
CREATE TRIGGER measure BEFORE INSERT ON customers FOR EACH ROW EXECUTE FUNCTION measure();
"""
INSERT = "INSERT INTO customers (spend, visits, plan) VALUES (13, 24, 'paid') RETURNING distance"
SWAP = """ALTER TABLE customers RENAME spend TO old; ALTER TABLE customers RENAME visits TO spend;
          ALTER TABLE customers RENAME old TO visits"""


@pytest.mark.parametrize(
    "change",
    [
        "ALTER TABLE customers ALTER spend TYPE numeric",
        "ALTER TABLE customers ALTER spare TYPE int USING 1, ALTER visits TYPE bigint",
        "ALTER TABLE customers DROP spare",
        "ALTER TABLE customers DROP spend, ADD spend int",
        SWAP,
        """ALTER TYPE plan RENAME VALUE 'paid' TO 'gold'; ALTER TYPE plan RENAME VALUE 'free' TO 'paid';
           INSERT INTO customers (spend, visits, plan) VALUES (0, 0, 'gold')""",
    ],
)
def test_a_trigger_scores_alike_after_a_change(db, change):
    db.execute(TRIGGER)
    with db.transaction():
        db.execute("INSERT INTO customers (spend, visits, plan) VALUES (0, 0, 'free')")
        assert db.execute(INSERT).fetchone() == (5,)
        db.execute(change)
        assert db.execute(INSERT).fetchone() == (5,)


def test_a_dropped_column_is_missed(db):
    db.execute(TRIGGER)
    with pytest.raises(psycopg.errors.UndefinedColumn, match='needs the column "visits"'), db.transaction():
        db.execute(INSERT)
        db.execute("ALTER TABLE customers DROP visits; INSERT INTO customers (spend) VALUES (1)")


def test_a_column_added_with_a_default_has_it_in_old_rows(db):
    db.execute("""
    CREATE TABLE t (x float8); INSERT INTO t VALUES (3); ALTER TABLE t ADD y float8 DEFAULT 4;
    CREATE TABLE models AS SELECT kmeans_agg(o, 1, '{"scale": "none"}') AS model FROM (VALUES (0, 0)) o(x, y);
    CREATE TABLE seen (distance float8);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
      $$ BEGIN INSERT INTO seen SELECT distance_to_center(model, OLD) FROM models; RETURN OLD; END $$;
    CREATE TRIGGER note AFTER DELETE ON t FOR EACH ROW EXECUTE FUNCTION note();
    DELETE FROM t""")
    assert db.execute("TABLE seen").fetchall() == [(5,)]
