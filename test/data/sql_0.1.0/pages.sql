-- From README.md
CREATE EXTENSION pg_unsupervised;

CREATE TABLE customers AS
SELECT g AS id, 25 + 20 * (g % 3) + g % 7 AS age, (ARRAY['free', 'family', 'basic'])[g % 3 + 1] AS plan
FROM generate_series(1, 900) g;

-- Whole rows go in: numbers are scaled, text becomes categories, NULLs are filled in, and id is left out.
CREATE TABLE segments AS SELECT kmeans_agg(c, 3) AS model FROM customers c;

SELECT cluster_assign(model, c) AS segment, plan, count(*), round(avg(age)) AS age
FROM customers c, segments GROUP BY 1, 2 ORDER BY 1;

-- From docs/coming-from.md
-- KMeans(2).fit(X).inertia_
SELECT model_info(kmeans_agg(ARRAY[x, y], 2)) -> 'sse' AS inertia FROM (VALUES (0, 0), (0, 2), (10, 0), (10, 2)) t(x, y);

-- From docs/guide.md
CREATE TABLE customers (id int PRIMARY KEY, age int, income numeric, plan text);
INSERT INTO customers
SELECT g, 25 + 20 * (g % 3) + g % 7, 30000 + 45000 * (g % 3 % 2) + g * 37 % 5000, (ARRAY['free', 'family', 'basic'])[g % 3 + 1]
FROM generate_series(1, 900) g;

CREATE TABLE segments (model bytea NOT NULL);
INSERT INTO segments SELECT kmeans_agg(c, 3) FROM customers c;

SELECT cluster_assign(model, c) AS segment, plan, count(*) FROM customers c, segments GROUP BY 1, 2 ORDER BY 1;

SELECT cluster, feature, round(mean) AS mean, round(z::numeric, 1) AS z
FROM segments, cluster_profile(model) WHERE abs(z) > 1 ORDER BY cluster, abs(z) DESC;

-- Why is this customer where it is?
SELECT e.* FROM segments, customers c, cluster_explain(model, c) e WHERE c.id = 1;

-- An application can pass a JSON object.
SELECT cluster_assign(model, '{"age": 47, "income": 78000, "plan": "family"}') FROM segments;

SELECT k, round(loss) AS loss, chosen
FROM cluster_k_scores((SELECT kmeans_agg(c) FROM customers c)) WHERE k <= 6;

SELECT silhouette_agg(c, cluster_assign(model, c)) FROM customers c, segments;

CREATE TABLE plan_models AS SELECT plan, gmm_fit(ROW(age, income)) AS model FROM customers GROUP BY plan;

SELECT id, age, income FROM customers JOIN plan_models USING (plan)
WHERE anomaly_percentile(model, ROW(age, income)) > 0.99;

WITH m AS (SELECT pca_fit(c, 2) AS model FROM customers c)
SELECT id, pca_project(model, c) FROM customers c, m LIMIT 3;

UPDATE segments SET model = (
  SELECT kmeans_agg(c, NULL, (SELECT jsonb_build_object('init', model) FROM segments)) FROM customers c);

UPDATE segments SET model = (
  SELECT kmeans_agg(c, NULL, (SELECT model_info(model) -> 'options' || jsonb_build_object('init', model) FROM segments))
  FROM customers c);

-- From docs/plots.md
CREATE TABLE shoppers AS
SELECT 25 + 15 * (i % 3) + 5 * sin(i) AS age, 2 + 6 * (i % 3 / 2) + cos(i * 1.7) AS visits,
       80 - 20 * (i % 3) + 9 * sin(i * 2.3) AS basket
FROM generate_series(1, 600) i;

CREATE TABLE shopper_models AS SELECT kmeans_agg(s) AS clusters, pca_fit(s, 2) AS axes FROM shoppers s;

SELECT scatter_plot(xy[1], xy[2], cluster_assign(clusters, s))
FROM shoppers s, shopper_models, pca_project(axes, s) xy
\g (format=unaligned tuples_only) shoppers.svg

SELECT model_plot(clusters, 'elbow') FROM shopper_models
\g (format=unaligned tuples_only) elbow.svg

-- From docs/scaling.md
CREATE TABLE readings AS
SELECT date '2026-01-01' + i % 30 AS day, ARRAY[i % 7 * 10 + random(), i % 7 % 2 * 10 + random()] AS v
FROM generate_series(1, 60000) i;

CREATE TABLE daily_sketches AS
SELECT day, feature_sketch(v, '{"rows": 500}') AS sketch FROM readings GROUP BY day;

-- A fit merges the sketches that it is given.
SELECT * FROM cluster_centers((SELECT kmeans_agg(sketch, 7) FROM daily_sketches WHERE day >= '2026-01-24'));

-- So does feature_sketch.
SELECT date_trunc('week', day)::date AS week, model_info(feature_sketch(sketch)) -> 'rows' AS rows
FROM daily_sketches GROUP BY 1 ORDER BY 1;

-- One scan in parallel workers, then the fit.
SELECT model_info(kmeans_agg(sketch, 7)) -> 'estimated' FROM (SELECT feature_sketch(v) AS sketch FROM readings) s;
