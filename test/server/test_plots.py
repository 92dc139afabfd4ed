"""scatter_plot, judged by what a reader could take from the SVG."""

import re

import numpy as np
import psycopg
import pytest
from plot_reader import SVG, Plot, plot, value


def legend_for(db, labels):
    return plot(db, f"SELECT scatter_plot(1, 2, label) FROM unnest({labels}) label").texts("legend")


def test_points_lie_where_the_axes_say(db):
    picture = plot(
        db, "SELECT scatter_plot(x, y, l) FROM (VALUES (1, 300, 'a'), (4.5, -20, 'b'), (9, 70, 'c')) v(x, y, l)"
    )
    for name, point in {"a": (1, 300), "b": (4.5, -20), "c": (9, 70)}.items():
        np.testing.assert_allclose(picture.points(picture.series(name)), [point], rtol=0.01)


def test_without_labels_there_is_no_legend(db):
    picture = plot(db, "SELECT scatter_plot(i, i * i) FROM generate_series(1, 50) i")
    assert (picture.texts("legend"), picture.mark_count(), picture.texts("notes")) == ([], 50, ["50 rows."])


def test_each_label_has_its_own_color_and_shape(db):
    legend = plot(db, "SELECT scatter_plot(i, i, i) FROM generate_series(1, 12) i").groups("legend")[0]
    assert len({(key.get("fill"), key.get("d").partition("m")[2]) for key in legend.iter(f"{SVG}path")}) == 12


@pytest.mark.parametrize(
    ("labels", "legend"),
    [
        ("ARRAY[10, 2, -1, NULL]", ["-1", "2", "10", "NULL"]),
        ("ARRAY['NaN', 0.5, 0.25]::float8[]", ["0.25", "0.5", "NaN"]),
        ("ARRAY['tier 10', 'tier 2', '']", ["", "tier 2", "tier 10"]),
        ("ARRAY[true, false]", ["false", "true"]),
        ("ARRAY[date '2024-02-01', '2023-12-31']", ["2023-12-31", "2024-02-01"]),
        ("ARRAY[point(1, 2)]", ["(1,2)"]),
        ("""ARRAY[json '{"a": 1}']""", ['{"a": 1}']),
        ("ARRAY['企鹅 🐧']", ["企鹅 🐧"]),
        ("ARRAY['<script>&\"''</text>']", ["<script>&\"'</text>"]),
        (r"ARRAY[E'a\x01b\nc\uFFFF\\']", ["a\ufffdb c\ufffd\\"]),
    ],
)
def test_labels(db, labels, legend):
    assert legend_for(db, labels) == legend


def test_labels_that_are_literals_rows_or_arrays(db):
    for label, shown in {"'all'": "all", "ROW(1, 'a')": "(1,a)", "ARRAY[1, 2]": "{1,2}"}.items():
        assert plot(db, f"SELECT scatter_plot(1, 2, {label})").texts("legend") == [shown]


def test_long_labels_are_cut_and_stay_apart(db):
    first, second = legend_for(db, "ARRAY[repeat('é', 100000) || 1, repeat('é', 100000) || 2]")
    assert first == second
    assert re.fullmatch("é{10,40}…", first)


def test_a_database_in_another_encoding(db, database):
    name = f"{database}_latin1"
    db.execute(f"CREATE DATABASE {name} ENCODING LATIN1 TEMPLATE template0")
    with psycopg.connect(dbname=name, autocommit=True) as latin1:
        latin1.execute("CREATE EXTENSION pg_unsupervised")
        assert legend_for(latin1, "ARRAY['Adélie', repeat('x', 99)]")[0] == "Adélie"
        assert plot(latin1, """SELECT scatter_plot(1, 2, NULL, '{"title": "Adélie"}')""").title == "Adélie"
    db.execute(f"DROP DATABASE {name} WITH (FORCE)")


def test_missing_values_are_left_out_and_counted(db):
    rows = "(VALUES (1::float8, 1::float8), (NULL, 2), ('NaN', 3), (4, '-Infinity')) v(x, y)"
    picture = plot(db, f"SELECT scatter_plot(x, y) FROM {rows}")
    assert picture.mark_count() == 1
    assert picture.texts("notes") == ["1 row. Left out: 3 rows with a missing x or y."]
    assert value(db, f"SELECT scatter_plot(x, y) FROM {rows} WHERE y <> 1") is None
    assert value(db, f"SELECT scatter_plot(x, y) FROM {rows} WHERE false") is None


@pytest.mark.parametrize(
    "values",
    [
        [0.0],
        [-7.5],
        [1e300],
        [5e-324],
        [0.0, 5e-324],
        [-1.7976931348623157e308, 1.7976931348623157e308],
        [1e-300, 3e-300],
        [1e15, 1e15 + 1],
        [1.0, 1.0000000000000002],
        [1.7e9, 1.7e9 + 60],
    ],
)
def test_extreme_and_constant_values_get_usable_axes(db, values):
    picture = plot(db, "SELECT scatter_plot(v, v) FROM unnest(%s::float8[]) v", values)
    for axis in "x-ticks", "y-ticks":
        labels = picture.texts(axis)
        assert 2 <= len(labels) == len(set(labels)) <= 10
        assert max(map(len, labels)) < 25
    pixels = picture.pixels(picture.groups("marks")[0])
    assert len(pixels) == len(values)
    assert ((pixels > 0) & (pixels < [540, 400])).all()


def test_a_sample_keeps_outliers_and_rare_labels(db):
    picture = plot(
        db,
        """SELECT scatter_plot(CASE i WHEN 7 THEN 100 ELSE sin(i) END, cos(i * 1.3),
                               CASE i WHEN 9 THEN 'rare' ELSE 'usual' END)
           FROM generate_series(1, 500000) i""",
    )
    assert 10_000 <= picture.mark_count() < 10_100
    assert picture.texts("notes") == [f"{picture.mark_count():,} points sampled from 500,000 rows."]
    assert len(picture.series("rare")) == 1
    assert picture.points(picture.series("usual"))[:, 0].max() == pytest.approx(100, abs=0.1)


def test_crowded_labels_get_a_badge(db):
    picture = plot(db, "SELECT scatter_plot(i % 7, i, 1 + i % 7) FROM generate_series(1, 1000) i")
    badges = picture.root.findall(".//*[@class='badge']")
    np.testing.assert_allclose(sorted(picture.points(badges)[:, 0]), range(7), atol=0.01)


@pytest.mark.parametrize(("noise", "shown"), [("'0'", "0"), ("'Noise'", "Noise"), ("NULL", "NULL")])
def test_noise_is_light_grey_and_underneath(db, noise, shown):
    picture = plot(
        db, f"SELECT scatter_plot(i, i, CASE WHEN i < 3 THEN {noise} ELSE 'a' END) FROM generate_series(1, 9) i"
    )
    assert [(group.get("fill"), len(group)) for group in picture.groups("marks")] == [("#cccccc", 2), ("#0072b2", 7)]
    assert len(picture.series(shown)) == 2


def test_each_name_stands_on_the_dense_part_of_its_cluster(db):
    picture = plot(
        db,
        """SELECT scatter_plot(g % 10 + CASE WHEN i <= 20 THEN 0.02 * sin(i) ELSE i / 60.0 END,
                               g / 10 + 0.02 * cos(i), 'topic ' || g)
           FROM generate_series(0, 99) g, generate_series(1, 50) i""",
    )
    names = picture.names()
    assert len(names) == len({group.get("fill") for group in picture.groups("marks")}) == 100
    assert (picture.texts("legend"), len(picture.groups("leaders")[0])) == ([], 0)
    assert picture.size()[0] > 850
    for g in range(100):
        left, top, right, bottom = names[f"topic {g}"]
        middle = picture.values("x", (left + right) / 2), picture.values("y", (top + bottom) / 2)
        np.testing.assert_allclose(middle, (g % 10, g // 10), atol=0.05)


@pytest.mark.parametrize("options", [None, '{"width": 200, "height": 200}', '{"width": 4000, "height": 200}'])
@pytest.mark.parametrize("place", ["0, 0", "g, 0", "sin(g) ^ 5, cos(g * g) ^ 5"])
def test_no_two_names_overlap(db, place, options):
    query = f"SELECT scatter_plot({place}, g || repeat(' abcde', g %% 5), %s) FROM generate_series(1, 256) g"
    picture = plot(db, query, options)
    left, top, right, bottom = np.array(list(picture.names().values())).T
    overlaps = (left[:, None] < right) & (left < right[:, None]) & (top[:, None] < bottom) & (top < bottom[:, None])
    np.testing.assert_array_equal(overlaps, np.eye(256, dtype=bool))
    width, height = map(float, picture.root.get("viewBox").split()[2:])
    assert 0 <= left.min() < right.max() < width
    assert 0 <= top.min() < bottom.max() < height


def test_a_name_that_moves_aside_has_a_line_to_its_cluster(db):
    picture = plot(db, "SELECT scatter_plot(3, 4, 'topic ' || g) FROM generate_series(1, 13) g")
    starts = np.array([path.get("d")[1:].split()[:2] for path in picture.groups("leaders")[0]], dtype=float)
    assert len(starts) >= 9
    assert (starts == picture.pixels(picture.groups("marks")[0])).all()


def test_labels_past_the_limit_are_grey_and_noise_stays_noise(db):
    picture = plot(db, "SELECT scatter_plot(i, i % 17, nullif(i, 300)) FROM generate_series(1, 300) i")
    assert set(picture.names()) == set(map(str, range(1, 256)))
    assert len({group.get("fill") for group in picture.groups("marks")}) == 257
    assert (len(picture.series("NULL")), len(picture.series("all others"))) == (1, 44)


@pytest.mark.parametrize("labels", [12, 256])
def test_the_fullest_plots_stay_under_a_megabyte(db, labels):
    picture = plot(
        db,
        f"""SELECT scatter_plot(sin(i), cos(i * 1.3), repeat('<', 30) || least(i / 25, {labels - 1}),
                                '{{"width": 4000, "height": 4000}}')
            FROM generate_series(1, 200000) i""",
    )
    assert picture.mark_count() > 10_000 + 15 * (labels - 1)


def test_options_of_a_scatter_plot(db):
    options = """{"Title": "<b> & 'é'", "x_label": "</text>", "y_label": "", "width": 900, "height": 300}"""
    picture = plot(db, "SELECT scatter_plot(i, 2 * i, NULL, %s) FROM generate_series(1, 3) i", options)
    assert [picture.title] == picture.texts("title") == ["<b> & 'é'"]
    assert (picture.texts("axis-titles"), picture.texts("legend"), picture.size()) == (["</text>", ""], [], (900, 300))
    np.testing.assert_allclose(
        sorted(picture.points(picture.groups("marks")[0]).tolist()), [[1, 2], [2, 4], [3, 6]], atol=0.01
    )


def test_null_options_are_none(db):
    calls = ("1, 2", "1, 2, NULL, NULL", "1, 2, NULL, '{}'", """1, 2, NULL, '{"title": null}'""")
    assert len({value(db, f"SELECT scatter_plot({arguments})") for arguments in calls}) == 1


def test_each_group_has_its_own_options(db):
    db.execute("SET enable_sort = off")
    query = "SELECT scatter_plot(i, i, NULL, jsonb_build_object('title', (i % 2)::text)) FROM generate_series(1, 6) i"
    assert sorted(Plot(text).title for (text,) in db.execute(f"{query} GROUP BY i % 2")) == ["0", "1"]
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="same options on every row"):
        db.execute(query)


def test_a_long_title_is_cut(db):
    picture = plot(db, "SELECT scatter_plot(1, 2, NULL, jsonb_build_object('title', repeat('a', 2000000)))")
    assert re.fullmatch("a{90,110}…", picture.title)


@pytest.mark.parametrize("call", ["scatter_plot(1, 2, 3, %s)", "model_plot(pca_fit(ARRAY[1, 2]), NULL, %s)"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ('{"width": 199}', "from 200 to 4000, got 199"),
        ('{"height": 4001}', "from 200 to 4000, got 4001"),
        ('{"title": 5}', "expects a string, got 5"),
        ('{"color": "red"}', 'unknown option "color"'),
        ("[1]", "JSON object"),
    ],
)
def test_mistaken_options(db, call, options, message):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=message) as raised:
        db.execute(f"SELECT {call}", (options,))
    assert raised.value.diag.message_hint


@pytest.mark.parametrize("label", ["i % 5", "i % 1000", "md5(i::text)"])
def test_row_order_does_not_matter(db, label):
    query = f"SELECT scatter_plot(i % 300, i % 211, {label} ORDER BY {{}}) FROM generate_series(1, 80000) i"
    pictures = {value(db, query.format(order)) for order in ("i", "-i", "md5(i::text)")}
    assert len(pictures) == 1
    Plot(pictures.pop())


def test_memory_does_not_grow_with_rows_or_labels(db):
    db.execute("SET pg_unsupervised.work_mem = '1MB'")
    assert (
        plot(db, "SELECT scatter_plot(i, -i, -i) FROM generate_series(1, 1500000) i").texts("legend")[-1]
        == "all others"
    )


def test_many_open_plots_count_against_the_memory_setting(db):
    db.execute("SET pg_unsupervised.work_mem = '1MB'; SET enable_sort = off")
    with pytest.raises(psycopg.errors.ConfigurationLimitExceeded):
        db.execute("SELECT length(scatter_plot(i, i)) FROM generate_series(1, 2000000) i GROUP BY i % 200")


def test_windows_and_groups(db):
    for tail in (
        "OVER (ORDER BY i) FROM generate_series(1, 3) i",
        "FROM generate_series(1, 3) j, generate_series(1, j) i GROUP BY j ORDER BY j",
    ):
        rows = db.execute(f"SELECT scatter_plot(i, i) {tail}")
        assert [Plot(text).mark_count() for (text,) in rows] == [1, 2, 3]
