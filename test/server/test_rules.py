"""rules_agg: each rule is run, and must give the precision and recall that it states."""

import psycopg
import pytest

# The values of each column rise with g, apart from the odd ones in the last rows.
KINDS = {
    "int": "g * 3 - 500",
    "real": "g / 10.0",
    "numeric": "CASE g WHEN 599 THEN 'NaN' ELSE g / 1000.0 END",
    "float8": "CASE g WHEN 1 THEN '-Infinity' ELSE exp(g / 20.0) END",
    "money": "g * 1.01",
    "date": "CASE g WHEN 599 THEN 'infinity' ELSE date '2023-11-05' + g END",
    "timestamp": "timestamp '2024-03-01' + g * interval '7 minutes'",
    "timestamptz": "timestamptz '2024-03-01 00:00+05' + g * interval '7 hours'",
    "time": "time '01:00' + g * interval '2 minutes'",
    "timetz": "timetz '01:00+03' + g * interval '2 minutes'",
    "interval": "g * interval '1 month 1 day'",
}


def checked_rules(db, table, label="label", options="NULL"):
    found = db.execute(f"SELECT * FROM unnest((SELECT rules_agg(t, {label}, {options}) FROM {table} t))").fetchall()
    assert found
    for name, rule, precision, recall in found:
        db.execute("SELECT set_config('test.label', %s, false)", [name])
        own = f"({label})::text = current_setting('test.label')"
        counts = (
            f"count(*) FILTER (WHERE {rule} AND {own}), count(*) FILTER (WHERE {rule}), count(*) FILTER (WHERE {own})"
        )
        hits, passing, members = db.execute(f"SELECT {counts} FROM {table} t").fetchone()
        assert (precision, recall) == pytest.approx((hits / passing, hits / members), abs=1e-12), rule
    return {name: (rule, precision, recall) for name, rule, precision, recall in found}


@pytest.mark.parametrize("kind", KINDS)
def test_a_threshold_on_each_type_means_the_same_under_other_settings(db, kind):
    db.execute(f"""
    CREATE TABLE t AS SELECT ({KINDS[kind]})::{kind} AS x, (g > 200)::int + (g > 457)::int AS label
    FROM generate_series(1, 600) g;
    SET DateStyle = 'German, DMY'; SET TimeZone = 'Pacific/Chatham'; SET IntervalStyle = sql_standard""")
    assert [figures for _, *figures in checked_rules(db, "t").values()] == [[1, 1]] * 3


def test_thresholds_are_round(db):
    db.execute("""
    CREATE TABLE t AS SELECT 18 + g % 9 + 30 * (g % 2) AS age, date '2021-08-17' + g % 50 + 300 * (g / 2 % 2) AS joined,
                             g % 4 AS label FROM generate_series(1, 900) g""")
    assert checked_rules(db, "t")["1"][0] in (
        """"age" >= 40 AND "joined" < '2022-01-01'""",
        """"joined" < '2022-01-01' AND "age" >= 40""",
    )


@pytest.mark.parametrize("conforming", ["on", "off"])
def test_names_and_values_stay_text(db, conforming):
    db.execute('CREATE TABLE t ("a ""b""; --" text, label int)')
    for label, value in enumerate(["'); DROP TABLE t; --", "back\\slash\\", "東京\n", ""]):
        db.execute("INSERT INTO t SELECT %s, %s FROM generate_series(1, 9)", [value, label])
    db.execute(f"SET standard_conforming_strings = {conforming}")
    assert [figures for _, *figures in checked_rules(db, "t").values()] == [[1, 1]] * 4


def test_spellings_nulls_booleans_enums_and_codes(db):
    db.execute("""
    CREATE TYPE size AS ENUM ('s', 'm', 'l');
    CREATE TABLE t AS
    SELECT g AS id, (ARRAY['card', ' CARD', 'Card ', 'cash', 'gift', NULL])[g % 6 + 1] AS pays, g % 5 = 0 AS member,
           (enum_range(NULL::size))[g % 7 % 3 + 1] AS size, g % 11 * 10 AS store, nullif(g % 13, 0) AS visits,
           ARRAY[g] AS tags, '{}'::jsonb AS notes
    FROM generate_series(1, 3000) g""")

    def rule_for(label, options="NULL"):
        rule, *figures = checked_rules(db, "t", f"coalesce({label}, false)::int", options)["1"]
        assert figures == [1, 1]
        return rule

    assert rule_for("lower(btrim(pays)) = 'card'") == """"pays" IN (' CARD', 'Card ', 'card')"""
    assert rule_for("pays IS NULL") == '"pays" IS NULL'
    assert rule_for("visits IS NULL OR visits >= 10") == '("visits" >= 10 OR "visits" IS NULL)'
    assert rule_for("store IN (10, 70)", """'{"categories": ["store"]}'""") == """"store" IN ('10', '70')"""
    rule_for("member AND (size = 'm' OR visits < 4)")


def test_figures_come_from_all_rows_and_a_rare_label_is_found(db):
    db.execute("""
    CREATE TABLE t AS SELECT sin(g) AS a, cos(g * 1.7) AS b, g % 9973 AS c,
      CASE WHEN g % 9973 = 5 THEN 9 WHEN g % 7 > 0 THEN (sin(g) + cos(g * 1.7) + sin(g * 3.1) > 0)::int END AS label
    FROM generate_series(1, 120000) g""")
    found = checked_rules(db, "t")
    assert min(found["9"][1:]) > 0.2
    query = "SELECT rules_agg(t, label ORDER BY {})::text FROM t"
    assert db.execute(query.format("a")).fetchone() == db.execute(query.format("label DESC")).fetchone()
    for rule, *_ in checked_rules(db, "t", options="""'{"conditions": 2}'""").values():
        assert rule.count('"') <= 4


def test_the_label_is_no_column_of_its_rule(db):
    db.execute(
        "CREATE TABLE t AS SELECT g % 100 AS x, (g % 100 + g % 7 > 50)::int AS label FROM generate_series(1, 999) g"
    )
    for table in "t", "(SELECT x, label FROM t)":
        assert not any("label" in rule for rule, *_ in checked_rules(db, table).values())


def test_small_groups(db):
    query = "SELECT rules_agg(t, {})::text FROM (VALUES (1), (2)) t(x) {}"
    assert db.execute(query.format("'all'::text", "")).fetchone() == ('{"(all,true,1,1)"}',)
    assert db.execute(query.format("NULL::int", "")).fetchone() == (None,)
    assert db.execute(query.format("1", "WHERE false")).fetchone() == (None,)


@pytest.mark.parametrize(
    ("arguments", "state", "message"),
    [
        ("ARRAY[x], 1", "42804", "named columns"),
        ("ROW(x), 1", "42804", "named columns"),
        ("t, x + 0", "54000", "at most 1000 labels"),
        ("""t, 1, '{"conditions": 0}'""", "22023", "conditions"),
        ("""t, 1, '{"columns": ["y"]}'""", "42703", '"y"'),
        ("t, 1, jsonb_build_object('conditions', x)", "22023", "same options"),
    ],
)
def test_mistakes(db, arguments, state, message):
    with pytest.raises(psycopg.Error, match=message) as raised:
        db.execute(f"SELECT rules_agg({arguments}) FROM (SELECT generate_series(1, 2000) AS x) t")
    assert raised.value.sqlstate == state
