"""model_plot, judged by what a reader could take from the SVG."""

import numpy as np
import psycopg
import pytest
from plot_reader import BLOBS, plot, value
from psycopg.types.json import Jsonb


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


@pytest.mark.parametrize("kind", ["profile", "tree"])
def test_a_model_of_nothing_but_noise(db, kind):
    picture = plot(db, f"SELECT model_plot(dbscan_fit(blobs, 1e-9), %s) FROM {BLOBS}", kind)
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
        ("pca_fit", "loadings"),
        ("kmeans_agg", "tree"),
        ("topic_fit", "tree"),
    ],
)
def test_a_model_of_one_row_can_be_drawn(db, fit, kind):
    plot(db, f"SELECT model_plot({fit}(ARRAY[1, 2]), %s)", kind)


@pytest.mark.parametrize(
    ("arguments", "state", "message"),
    [
        ("kmeans_agg(blobs, 2), 'pie'", "22023", 'profile, tree, elbow, scree or loadings, got "pie"'),
        ("kmeans_agg(blobs, 2), 'scree'", "22023", "expects a model from pca_fit"),
        ("pca_fit(blobs), 'profile'", "22023", "expects a clustering model"),
        ("pca_fit(blobs), 'elbow'", "22023", "cluster_k_scores"),
        ("pca_fit(blobs), 'tree'", "22023", "expects a clustering model"),
        ("kmeans_agg(blobs, 2), 'loadings'", "22023", "pca_fit, factor_fit or ica_fit"),
        ("isomap_fit(blobs)", "22023", "no plot"),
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
    assert value(db, "SELECT model_plot(NULL, NULL, '{}')") is None


def test_a_null_kind_with_options_is_the_default(db):
    model = value(db, f"SELECT kmeans_agg(blobs, 3) FROM {BLOBS}")
    assert value(db, "SELECT model_plot(%s, NULL, NULL)", model) == value(db, "SELECT model_plot(%s, 'profile')", model)


@pytest.mark.parametrize("size", [(200, 200), (1600, 900)])
@pytest.mark.parametrize(
    ("fit", "kind"),
    [
        ("kmeans_agg", "profile"),
        ("kmeans_agg", "tree"),
        ("kmeans_agg", "elbow"),
        ("pca_fit", "scree"),
        ("pca_fit", "loadings"),
    ],
)
def test_every_kind_takes_options(db, fit, kind, size):
    options = Jsonb({"title": "<T>", "x_label": "<X>", "y_label": "<Y>", "width": size[0], "height": size[1]})
    picture = plot(db, f"SELECT model_plot({fit}(blobs, 3), %s, %s) FROM {BLOBS}", kind, options)
    assert (picture.texts("title"), picture.texts("axis-titles"), picture.size()) == (["<T>"], ["<X>", "<Y>"], size)


def test_a_category_with_two_values_takes_one_line(db):
    picture = plot(
        db,
        """SELECT model_plot(kmeans_agg(t, 2))
           FROM (SELECT (ARRAY['no', 'yes'])[1 + i % 2] AS paid, chr(97 + i % 3) AS tier
                 FROM generate_series(1, 60) i) t""",
    )
    assert sorted(picture.texts("y-ticks")) == ["paid=yes", "tier=a", "tier=b", "tier=c"]
    assert picture.texts("notes") == []


@pytest.mark.parametrize(("method", "kind"), [("pca", "loadings"), ("factor", "loadings"), ("ica", None)])
def test_loadings_show_the_components(db, method, kind):
    rows = f"(SELECT a, b, noise, a + noise AS c, b - sin(a * 9) AS d FROM {BLOBS}) t"
    model = value(db, f"SELECT {method}_fit(t, 2) FROM {rows}")
    picture = plot(db, "SELECT model_plot(%s, %s, NULL)", model, kind)
    loadings = np.array([row for (row,) in db.execute(f"SELECT loadings FROM {method}_components(%s)", (model,))])
    order = [["a", "b", "noise", "c", "d"].index(name) for name in picture.texts("y-ticks")]
    drawn = np.array([float(lines[0]) for lines, *_ in picture.boxes()]).reshape(5, 2)
    np.testing.assert_allclose(drawn, loadings.T[order], atol=0.0051)
    assert (picture.title, picture.texts("x-ticks")) == ("Loadings", ["1", "2"])


def test_loadings_of_a_large_model_say_what_they_leave_out(db):
    picture = plot(
        db,
        """SELECT model_plot(pca_fit(ARRAY(SELECT sin(i * j) FROM generate_series(1, 50) j), 15), 'loadings')
           FROM generate_series(1, 40) i""",
    )
    assert picture.texts("notes") == ["The first 12 of 15 components.", "The 20 of 50 features that weigh most."]


@pytest.mark.parametrize(("fit", "is_nested"), [("topic_fit(blobs)", True), ("kmeans_agg(blobs, 3)", False)])
def test_tree_shows_cluster_tree(db, fit, is_nested):
    model = value(db, f"SELECT {fit} FROM {BLOBS}")
    picture = plot(db, """SELECT model_plot(%s, 'tree', '{"width": 4000}')""", model)
    bands = sorted({y for *_, y in picture.boxes()})
    spans = {
        (1 + bands.index(y), int(lines[0])): picture.values("x", [left, right])
        for lines, _, left, right, y in picture.boxes()
    }
    rows = db.execute("SELECT level, cluster, parent, size FROM cluster_tree(%s)", (model,)).fetchall()
    assert (len(spans), len(bands) > 1) == (len(rows), is_nested)
    for level, cluster, parent, size in rows:
        start, end = spans[level, cluster]
        assert end - start == pytest.approx(size, abs=0.1)
        if parent is not None:
            assert spans[level - 1, parent][0] - 0.1 < start < end < spans[level - 1, parent][1] + 0.1


def test_tree_joins_clusters_that_are_too_small_to_draw(db):
    picture = plot(db, "SELECT model_plot(kmeans_agg(ARRAY[least(i, 21)], 21), 'tree') FROM generate_series(1, 2000) i")
    assert [(lines, color) for lines, color, *_ in picture.boxes()] == [(["1", "99%"], "#73b1d5"), ([], "#cccccc")]
    assert picture.texts("notes") == ["Grey stands for clusters too small to draw."]
