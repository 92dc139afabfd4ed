\pset format unaligned
-- Eight topics in two families. Topic t has 100 + 10 t rows, of any length.
CREATE TEMP TABLE notes AS
SELECT t, array_agg((1 + i % 3) * (3 * (j = 9 + t / 4)::int + 2 * (j = t + 1)::int
                                   + (hashint4(100000 * t + 20 * i + j) % 1000) / 4000.0) ORDER BY j)::real[] AS v
FROM generate_series(0, 7) t, generate_series(1, 100 + 10 * t) i, generate_series(1, 12) j
GROUP BY t, i;
CREATE TEMP TABLE fitted AS SELECT topic_fit(v, 8) AS model FROM notes;

SELECT model_info(model) -> 'options' ->> 'metric' AS metric, model_info(model) -> 'default_level' AS default_level
FROM fitted;
SELECT model_info(topic_fit(ROW(t, t % 3))) -> 'options' ->> 'metric' AS metric_of_rows FROM notes;
SELECT t, cluster_assign(model, v) AS topic, cluster_assign(model, v, 1) AS family, count(*)
FROM notes, fitted GROUP BY 1, 2, 3 ORDER BY 1;

-- The tree is what scoring every row at every level gives.
WITH tree AS (SELECT t.* FROM fitted, cluster_tree(model) t),
scored AS (
  SELECT level, cluster_assign(model, v, level) AS cluster,
         CASE WHEN level > 1 THEN cluster_assign(model, v, level - 1) END AS parent, count(*) AS size,
         bool_and(level = fact(model, 'default_level')) AS is_default
  FROM notes, fitted, generate_series(1, (model_info(model) ->> 'levels')::int) level GROUP BY 1, 2, 3)
SELECT count(*) AS differences FROM ((TABLE tree EXCEPT TABLE scored) UNION ALL (TABLE scored EXCEPT TABLE tree)) d;

-- A row of no topic still gets one, and is the strangest.
SELECT cluster_assign(model, v) IS NOT NULL AS has_topic, anomaly_percentile(model, v) AS percentile
FROM fitted, (SELECT array_fill(0, ARRAY[11]) || 1 AS v) stray;

-- The largest topic goes, which leaves a gap, and another comes.
CREATE TEMP TABLE earlier AS SELECT topic_fit(v, 7) AS model FROM notes WHERE t > 0;
CREATE TEMP TABLE later AS
SELECT topic_fit(v, 7, (SELECT jsonb_build_object('init', model) FROM earlier)) AS model FROM notes WHERE t < 7;
SELECT cluster, size FROM later, cluster_centers(model);
SELECT array_agg(DISTINCT cluster) AS profiled FROM later, cluster_profile(model);
SELECT cardinality(d), d[1] IS NULL AS gap, d[cluster_assign(model, v)] = distance_to_center(model, v) AS own, count(*)
FROM later, notes, cluster_distances(model, v) d GROUP BY 1, 2, 3;
SELECT model_plot(model, 'profile') LIKE '%cluster 2 (%' AND model_plot(model, 'profile') NOT LIKE '%cluster 1 (%' AS plotted
FROM later;

-- Other clusterings have one level.
CREATE TEMP TABLE flat AS SELECT kmeans_agg(x, 2) AS model FROM unnest(ARRAY[1, 2, 3, 50]) x;
SELECT t.* FROM flat, cluster_tree(model) t;
SELECT cluster_assign(model, 49, 1) FROM flat;
SELECT failure('SELECT cluster_assign(model, 49, 2) FROM flat');
SELECT failure('SELECT cluster_assign(model, 49, 0) FROM flat');
SELECT failure('SELECT cluster_tree(pca_fit(v)) FROM notes');
