"""What a fit takes over from a model under "init", and from a sketch."""

import json

import psycopg
import pytest

TABLE = """CREATE TABLE t AS
           SELECT g AS id, g % 2 * 50 + g % 7 AS age, nullif(g % 5, 0) * 100 AS "Spend", g % 3 AS visits
           FROM generate_series(1, 200) g"""


def refit_options(db, first, second=None, function="kmeans_agg", change=""):
    (model,) = db.execute(f"SELECT {function}(t, 2, %s::jsonb) FROM t", [json.dumps(first)]).fetchone()
    db.execute(change)
    query = f"""SELECT model_info({function}(t, NULL, (SELECT %s::jsonb || jsonb_build_object('init', %s::bytea))))
                       -> 'options' FROM t"""
    return db.execute(query, [json.dumps(second or {}), model]).fetchone()[0]


@pytest.fixture
def t(db):
    db.execute(TABLE)
    return db


def test_a_refit_keeps_the_options_and_the_columns(t):
    first = {"metric": "cosine", "scale": "none", "log": ["Spend"], "missing": {"Spend": 0}, "seed": 4, "tol": 0.01}
    options = refit_options(t, first | {"exclude": "visits"}, change="ALTER TABLE t ADD segment int DEFAULT 1")
    assert options.items() >= (first | {"columns": ["age", "Spend"]}).items()


def test_given_options_win(t):
    first = {"covariance": "diag", "log": True, "missing": "skip", "max_iter": 50}
    second = {"log": False, "max_iter": 60, "exclude": "age"}
    expected = {"covariance": "diag", "log": [], "missing": "skip", "max_iter": 60, "columns": ["Spend", "visits"]}
    assert refit_options(t, first, second, "gmm_fit").items() >= expected.items()


def test_a_tolerance_that_was_chosen_for_few_rows_is_chosen_again(t):
    grow = "INSERT INTO t SELECT g, g, g, g FROM generate_series(1, 300000) g"
    assert refit_options(t, {}, change=grow)["tol"] == 1e-4


def test_a_column_that_has_gone_is_named(t):
    notices = []
    t.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    options = refit_options(t, {"log": "Spend"}, change='ALTER TABLE t DROP "Spend"')
    assert (options["columns"], options["log"]) == (["age", "visits"], [])
    assert notices[-1] == 'in "init", but not in the rows: Spend'


@pytest.mark.parametrize(
    ("options", "sqlstate"),
    [
        ({"exclude": ["VISITS", "id"]}, None),
        ({"columns": ["spend", "AGE"]}, None),
        ({"exclude": "SPEND"}, "22023"),
        ({"columns": ["age", "Spend", "visits"]}, "22023"),
        ({"log": False}, "22023"),
        ({"exclude": "vists"}, "42703"),
        ({"columns": ["age", "spent"]}, "42703"),
    ],
)
def test_options_on_a_sketch_are_checked(t, options, sqlstate):
    query = """SELECT kmeans_agg(s, 2, %s::jsonb)
               FROM (SELECT feature_sketch(t, '{"exclude": "visits", "log": "age"}') AS s FROM t) sketches"""
    got = None
    try:
        t.execute(query, [json.dumps(options)])
    except psycopg.Error as error:
        got = error.sqlstate
    assert got == sqlstate


def test_a_sketch_of_points_has_no_columns(db):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="expect a row"):
        db.execute("""SELECT kmeans_agg(s, 1, '{"exclude": "f1"}') FROM (SELECT feature_sketch(ARRAY[1, 2]) s) t""")
