-- Daily rollups: sketch each day once, then cluster any range of days without reading its rows again.

CREATE TABLE visits AS
SELECT day::date,
       (ARRAY['phone', 'laptop', 'laptop'])[kind] AS device,
       (ARRAY[40, 200, 900])[kind] * (0.8 + 0.4 * random()) AS seconds,
       (ARRAY[1, 12, 4])[kind] + floor(3 * random()) AS pages
FROM generate_series(date '2026-01-01', date '2026-01-31', '1 day') day,
     generate_series(1, 4000) i,
     width_bucket(i % 10, ARRAY[0, 6, 9]) kind;

CREATE TABLE daily_sketches (day date PRIMARY KEY, sketch bytea NOT NULL);

-- A nightly job would add "WHERE day = current_date - 1".
INSERT INTO daily_sketches
SELECT day, feature_sketch(v, '{"exclude": ["day"], "rows": 1000}') FROM visits v GROUP BY day;

-- Late rows are merged into their day's sketch.
CREATE TABLE late_visits AS SELECT * FROM visits WHERE day = '2026-01-31' LIMIT 50;

INSERT INTO daily_sketches AS d
SELECT day, feature_sketch(v, '{"exclude": ["day"], "rows": 1000}') FROM late_visits v GROUP BY day
ON CONFLICT (day) DO UPDATE
SET sketch = (SELECT feature_sketch(s) FROM (VALUES (d.sketch), (excluded.sketch)) two(s));

-- The last two weeks' kinds of visit, from the samples. Sizes estimate all rows.
WITH m AS (SELECT kmeans_agg(sketch, 3) AS model FROM daily_sketches WHERE day > '2026-01-17')
SELECT cluster, size, feature, round(mean::numeric, 1) AS mean
FROM m, cluster_centers(model) JOIN cluster_profile(model) USING (cluster)
ORDER BY cluster, feature;

-- Counts, means and principal components are exact.
SELECT info -> 'rows' AS rows, info -> 'features' AS features, info -> 'means' AS means
FROM model_info((SELECT feature_sketch(sketch) FROM daily_sketches)) info;

SELECT component, round(variance_ratio::numeric, 3) AS variance_ratio
FROM pca_components((SELECT pca_fit(sketch, 2) FROM daily_sketches));
