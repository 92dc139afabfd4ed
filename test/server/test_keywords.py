"""keywords_agg: which words it picks, how it spells them, and what it takes as labels and options."""

import psycopg
import pytest
from psycopg import errors
from psycopg.types.json import Jsonb


def keywords(db, rows, options=None, label_type="text"):
    query = f"""
    SELECT * FROM unnest((SELECT keywords_agg(label::{label_type}, body, %s)
                          FROM unnest(%s::text[], %s::text[]) t(label, body)))"""
    return db.execute(query, [Jsonb(options), *map(list, zip(*rows, strict=True))]).fetchall()


def words(db, body, **options):
    return sorted(keywords(db, [("a", body)], {"count": 100, **options})[0][1])


def test_words_that_all_labels_share_are_left_out(db):
    rows = [("a", "bank card lost"), ("a", "bank card"), ("b", "bank rate"), ("b", "bank rate euro euro euro")]
    assert keywords(db, rows) == [("a", ["card", "lost"]), ("b", ["rate", "euro"])]
    assert keywords(db, rows, {"COUNT": 1}) == [("a", ["card"]), ("b", ["rate"])]
    assert keywords(db, rows[:2]) == [("a", ["bank", "card", "lost"])]
    assert keywords(db, [("a", "bank"), ("b", "bank")]) == [("a", []), ("b", [])]


def test_a_stem_shows_in_its_usual_spelling_under_each_label(db):
    rows = [("a", "Policies"), ("a", "policies"), ("a", "policies"), ("a", "policy"), ("b", "Policy"), ("b", "Policy")]
    rows += [("c", "NASA"), ("c", "NASA"), ("c", "nasa"), ("d", "Cats"), ("d", "cats"), ("d", "Cat"), ("d", "cat")]
    expected = [("a", ["policies"]), ("b", ["Policy"]), ("c", ["NASA"]), ("d", ["cat"])]
    assert keywords(db, rows) == keywords(db, rows[::-1]) == expected


def test_what_counts_as_a_word(db):
    assert words(db, "The <b>top-up</b> of 3.50 in 2024, mp3") == ["mp3", "top-up"]
    assert words(db, "I've asked, didn't I? It wasn\u2019t 'ok'") == ["asked", "didn't", "ok", "wasn\u2019t"]
    assert words(db, "see example.com/help " + "x" * 121 + " " + "y" * 3000) == ["example.com/help", "see"]
    assert words(db, "") == []


def test_languages(db):
    assert words(db, "the cats cat", language="simple") == ["cat", "cats", "the"]
    assert words(db, "die Häuser und das Haus", language="pg_catalog.German") == ["Häuser"]
    db.execute("CREATE TEXT SEARCH CONFIGURATION parts (COPY = english)")
    db.execute("ALTER TEXT SEARCH CONFIGURATION parts DROP MAPPING FOR asciihword")
    assert words(db, "credit-card", language="parts") == ["card", "credit"]
    db.execute("SET default_text_search_config = 'french'")
    assert words(db, "l'avion et des avions") == ["avion"]


def test_a_database_in_another_encoding(db, database):
    db.execute(f"CREATE DATABASE {database}_latin TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'")
    with psycopg.connect(dbname=f"{database}_latin", client_encoding="UTF8") as latin:
        latin.execute("CREATE EXTENSION pg_unsupervised")
        assert keywords(latin, [("é", "die Katzen")], {"language": "german"}) == [("é", ["Katzen"])]
    db.execute(f"DROP DATABASE {database}_latin WITH (FORCE)")


@pytest.mark.parametrize(
    ("label_type", "given", "shown"),
    [
        ("int", ["10", "-1", "2"], ["-1", "2", "10"]),
        ("bigint", ["9007199254740993", "5", "-9007199254740993"], ["-9007199254740993", "5", "9007199254740993"]),
        ("numeric", ["10", "1.00", "1.0"], ["1.0", "10"]),
        ("boolean", ["t", "f"], ["false", "true"]),
        ("int[]", ["{10}", "{2,1}"], ["{2,1}", "{10}"]),
        ("xid", ["7", "10"], ["10", "7"]),
    ],
)
def test_labels_are_grouped_and_ordered_by_their_type(db, label_type, given, shown):
    for order in (given, given[::-1]):
        assert [row[0] for row in keywords(db, [(label, "word") for label in order], None, label_type)] == shown


def test_nulls_and_no_rows(db):
    assert keywords(db, [(None, "cat"), ("a", None), ("b", "dog")]) == [("b", ["dog"])]
    assert db.execute("SELECT keywords_agg(1, NULL), keywords_agg(1, 'a') FILTER (WHERE false)").fetchone() == (
        None,
        None,
    )


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("""g, 'a', '{"count": 0}'""", errors.InvalidParameterValue, "from 1 to 1000"),
        ("""g, 'a', '{"seed": 1}'""", errors.InvalidParameterValue, "Its options are count, language"),
        ("""g, 'a', '{"language": "elvish"}'""", errors.InvalidParameterValue, "pg_ts_config"),
        ("""g, 'a', '{"language": "a.b.c.d"}'""", errors.InvalidParameterValue, "pg_ts_config"),
        ("""g, 'a', '{"language": ""}'""", errors.InvalidParameterValue, "pg_ts_config"),
        ("""g, 'a', '{"language": 3}'""", errors.InvalidParameterValue, "text search configuration"),
        ("g, 'a', '[]'", errors.InvalidParameterValue, "JSON object"),
        ("g, 'a', jsonb_build_object('count', g)", errors.InvalidParameterValue, "the same options"),
        ("point(g, g), 'a'", errors.DatatypeMismatch, "labels that can be grouped"),
    ],
)
def test_mistakes(db, call, error, message):
    with pytest.raises(error, match=message):
        db.execute(f"SELECT keywords_agg({call}) FROM generate_series(1, 2) g")


def test_groups_and_windows(db):
    db.execute("CREATE TABLE t AS SELECT g, g % 2 AS label, 'w' || g % 4 AS body FROM generate_series(1, 8) g")
    call = "(keywords_agg(label, body) {})[1].keywords"
    assert db.execute(f"SELECT {call.format('')} FROM t GROUP BY g > 2 ORDER BY g > 2").fetchall() == [
        (["w2"],),
        (["w0", "w2"],),
    ]
    running = db.execute(f"SELECT {call.format('OVER (ORDER BY g)')} FROM t LIMIT 4").fetchall()
    assert running == [(["w1"],), (["w2"],), (["w2"],), (["w0", "w2"],)]


def test_order_and_memory_do_not_change_the_result(db):
    db.execute("""
    CREATE TABLE t AS
    SELECT g, g % 7 AS label, concat_ws(' ', 'a' || g % 21, 'A' || g % 35, 'b' || md5(g::text)) AS body
    FROM generate_series(1, 80000) g""")
    query = "SELECT keywords_agg(label, body)::text FROM (SELECT * FROM t ORDER BY g {}) s"
    roomy = db.execute(query.format("")).fetchone()
    db.execute("SET pg_unsupervised.work_mem = '1MB'")
    assert db.execute(query.format("DESC")).fetchone() == roomy
    db.execute("SET work_mem = '64MB'; SET temp_file_limit = '64kB'")
    with pytest.raises(errors.ConfigurationLimitExceeded):
        db.execute("SELECT keywords_agg(label, body) FROM t")
