"""scatter_plot and model_plot, judged by what a reader could take from the SVG."""

import re
from xml.etree import ElementTree

import numpy as np
import psycopg
import pytest

SVG = "{http://www.w3.org/2000/svg}"
BLOBS = """(SELECT 10 * (i % 3) + sin(i) AS a, 7 * (i % 3 = 1)::int + cos(i * 1.7) AS b, sin(i * i) AS noise
            FROM generate_series(1, 300) i) blobs"""


class Plot:
    def __init__(self, text):
        assert text.isascii()
        assert len(text) < 1_000_000
        self.root = ElementTree.fromstring(text)
        assert self.root.tag == f"{SVG}svg"
        assert {element.tag.removeprefix(SVG) for element in self.root.iter()} <= {
            *("svg", "title", "g", "path", "polyline", "text")
        }
        for element in self.root.iter():
            assert not any(re.search("nan|inf", value) for value in element.attrib.values())
        self.title = self.root.find(f"{SVG}title").text

    def groups(self, name):
        return self.root.findall(f".//{SVG}g[@class='{name}']")

    def texts(self, name):
        return [text.text or "" for text in self.groups(name)[0].iter(f"{SVG}text")]

    def pixels(self, group):
        return np.array([re.match(r"M(\S+) (\S+?)m", path.get("d")).groups() for path in group], dtype=float)

    def values(self, axis, pixels):
        """Reads positions off the tick labels of the first chart."""
        ticks = list(self.groups(f"{axis}-ticks")[0])
        baseline = 4.5 if axis == "y" else 0
        line = np.polyfit([float(tick.get(axis)) - baseline for tick in ticks], [float(tick.text) for tick in ticks], 1)
        return np.polyval(line, pixels)

    def points(self, group):
        pixels = self.pixels(group)
        return np.column_stack([self.values("x", pixels[:, 0]), self.values("y", pixels[:, 1])])

    def series(self, name):
        """The marks that have the color of this entry in the legend."""
        color = self.groups("legend")[0].findall(f"{SVG}path")[self.texts("legend").index(name)].get("fill")
        return next(group for group in self.groups("marks") if group.get("fill") == color)

    def mark_count(self):
        return sum(len(group) for group in self.groups("marks"))


def value(db, query, *parameters):
    return db.execute(query, parameters or None).fetchone()[0]


def plot(db, query, *parameters):
    return Plot(value(db, query, *parameters))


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
    assert picture.texts("notes") == ["A sample of 500,000 rows."]
    assert len(picture.series("rare")) == 1
    assert picture.points(picture.series("usual"))[:, 0].max() == pytest.approx(100, abs=0.1)


def test_crowded_labels_that_share_a_color_get_a_badge(db):
    picture = plot(db, "SELECT scatter_plot(i % 7, i, i % 7) FROM generate_series(1, 1000) i")
    badges = picture.root.findall(".//*[@class='badge']")
    np.testing.assert_allclose(sorted(picture.points(badges)[:, 0]), range(7), atol=0.01)


def test_the_commonest_labels_are_named(db):
    picture = plot(db, "SELECT scatter_plot(i, j, i) FROM generate_series(1, 30) i, generate_series(1, i) j")
    assert picture.texts("legend") == [*map(str, range(19, 31)), "all others"]
    assert len(picture.series("all others")) == sum(range(19))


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


@pytest.mark.parametrize("fit", ["kmeans_agg", "gmm_fit"])
def test_profile_shows_cluster_profile(db, fit):
    model = value(db, f"SELECT {fit}(blobs, 3) FROM {BLOBS}")
    picture = plot(db, "SELECT model_plot(%s)", model)
    features = picture.texts("y-ticks")
    assert (picture.title, features) == ("Cluster profile", ["b", "a", "noise"])
    for cluster in 1, 2, 3:
        z = dict(db.execute("SELECT feature, z FROM cluster_profile(%s) WHERE cluster = %s", (model, cluster)))
        drawn = picture.values("x", picture.pixels(picture.series(f"cluster {cluster} (33%)"))[:, 0])
        np.testing.assert_allclose(drawn, [z[feature] for feature in features], atol=0.01)


def test_profile_of_a_large_model_says_what_it_leaves_out(db):
    picture = plot(
        db,
        """SELECT model_plot(kmeans_agg(ARRAY(SELECT sin(i * j) FROM generate_series(1, 1500) j), 40))
           FROM generate_series(1, 40) i""",
    )
    assert picture.texts("notes") == ["The first 12 of 40 clusters.", "The 20 of 1,500 features that differ most."]


@pytest.mark.parametrize(
    ("fit", "title"),
    [
        ("spectral_fit(blobs)", "Cluster profile"),
        ("hdbscan_fit(blobs)", "Cluster profile"),
        ("factor_fit(blobs)", "Elbow plot"),
    ],
)
def test_other_methods_have_a_default_plot(db, fit, title):
    picture = plot(db, f"SELECT model_plot({fit}) FROM {BLOBS}")
    assert picture.title == title
    assert picture.mark_count() > 0


def test_profile_of_nothing_but_noise(db):
    picture = plot(db, f"SELECT model_plot(dbscan_fit(blobs, 1e-9)) FROM {BLOBS}")
    assert picture.texts("notes") == ["The model has no clusters."]


def test_feature_names_are_escaped(db):
    query = r"""SELECT model_plot(kmeans_agg(t, 2)) FROM (VALUES (1, E'<b>\x02'), (5, E'<b>\x02')) t("a&b", "c<")"""
    assert plot(db, query).texts("y-ticks") == ["a&b", "c<=<b>\ufffd"]


@pytest.mark.parametrize("fit", ["kmeans_agg", "gmm_fit"])
def test_elbow_shows_cluster_k_scores(db, fit):
    model = value(db, f"""SELECT {fit}(ARRAY[a, b], NULL, '{{"k_max": 8}}') FROM {BLOBS}""")
    picture = plot(db, "SELECT model_plot(%s, 'elbow')", model)
    rows = np.array(db.execute("SELECT k, loss, chosen FROM cluster_k_scores(%s)", (model,)).fetchall())
    np.testing.assert_allclose(picture.points(picture.series("tried")), rows[:, :2], atol=np.ptp(rows[:, 1]) / 200)
    chosen = rows[rows[:, 2].argmax(), 0]
    assert picture.points(picture.series(f"chosen: {chosen:.0f}"))[0, 0] == pytest.approx(chosen, abs=0.01)


def test_scree_shows_pca_components(db):
    model = value(db, f"SELECT pca_fit(blobs, 3) FROM {BLOBS}")
    picture = plot(db, "SELECT model_plot(%s)", model)
    for name, column in {"each": "variance_ratio", "cumulative": "cumulative_ratio"}.items():
        expected = db.execute(f"SELECT component, 100 * {column} FROM pca_components(%s)", (model,)).fetchall()
        np.testing.assert_allclose(picture.points(picture.series(name)), expected, atol=0.1)


@pytest.mark.parametrize(
    ("fit", "kind"),
    [
        ("kmeans_agg", "profile"),
        ("kmeans_agg", "elbow"),
        ("gmm_fit", "profile"),
        ("gmm_fit", "elbow"),
        ("pca_fit", "scree"),
    ],
)
def test_a_model_of_one_row_can_be_drawn(db, fit, kind):
    plot(db, f"SELECT model_plot({fit}(ARRAY[1, 2]), %s)", kind)


@pytest.mark.parametrize(
    ("arguments", "state", "message"),
    [
        ("kmeans_agg(blobs, 2), 'pie'", "22023", 'profile, elbow or scree, got "pie"'),
        ("kmeans_agg(blobs, 2), 'scree'", "22023", "expects a model from pca_fit"),
        ("pca_fit(blobs), 'profile'", "22023", "expects a clustering model"),
        ("pca_fit(blobs), 'elbow'", "22023", "cluster_k_scores"),
        ("ica_fit(blobs)", "22023", "no plot"),
        ("feature_sketch(blobs)", "22023", "sketch"),
        ("substr(pca_fit(blobs), 1, 99)", "22P03", "damaged"),
    ],
)
def test_mistakes(db, arguments, state, message):
    with pytest.raises(psycopg.Error, match=message) as raised:
        db.execute(f"SELECT model_plot({arguments}) FROM {BLOBS}")
    assert raised.value.sqlstate == state
    assert raised.value.diag.message_hint


def test_no_model_gives_no_plot(db):
    assert value(db, "SELECT model_plot(NULL)") is None
