\pset format unaligned
-- A large common offset, serial and in parallel.
CREATE TABLE line AS SELECT g, ARRAY[1.7e9 + g, 1.7e9 + 2 * g]::float8[] AS v FROM generate_series(1, 5) g;
CREATE TEMP VIEW line_fit AS
SELECT r(variance) AS variance, r(variance_ratio) AS ratio, r(loadings) AS loadings,
       ARRAY(SELECT r((pca_project(m, v))[1]) FROM line ORDER BY g) AS scores
FROM (SELECT pca_fit(v) AS m FROM line) s, pca_components(m);
TABLE line_fit;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
EXPLAIN (COSTS OFF) SELECT pca_fit(v) FROM line;
TABLE line_fit;

-- Workers see different categories, gaps and block widths. The result is that of the plainly encoded table.
CREATE TABLE mixed AS
SELECT CASE WHEN g % 7 > 0 THEN 1.7e9 + sin(g) * 10 END AS a, cos(g) + g / 1e4 AS b, (g / 12000)::text AS c,
       CASE WHEN g > 20000 THEN ARRAY[sin(g), sin(2 * g)] END AS e FROM generate_series(1, 30000) g;
CREATE TEMP TABLE plain AS
SELECT pca_fit(ARRAY[coalesce(a, mean_a), b, (c = '0')::int * sqrt(0.5), (c = '1')::int * sqrt(0.5), (c = '2')::int * sqrt(0.5),
                     coalesce(e[1], mean_1), coalesce(e[2], mean_2)], 7) AS m
FROM mixed, (SELECT 1.7e9 + avg(a - 1.7e9) AS mean_a, avg(e[1]) AS mean_1, avg(e[2]) AS mean_2 FROM mixed) means;
CREATE TEMP TABLE encoded AS SELECT pca_fit(t, 7, '{"scale": "none", "missing": "mean"}') AS m FROM mixed t;
SELECT count(*) AS components, max(abs(a.variance / b.variance - 1)) < 1e-9 AS same
FROM plain, pca_components(plain.m) a JOIN pca_components((TABLE encoded)) b USING (component);
RESET ALL;
DROP TABLE line, mixed CASCADE;

-- The largest loading is positive; near ties go to the first.
SELECT r(loadings) FROM pca_components((SELECT pca_fit(ARRAY[g, -3 * g]) FROM generate_series(1, 9) g));
SELECT DISTINCT r(loadings)
FROM generate_series(1, 20) salt,
  pca_components((SELECT pca_fit(ARRAY[0.1 * g, -0.1 * g] ORDER BY md5(salt || '-' || g)) FROM generate_series(1, 9) g));

-- A lower rank than asked for, whitened.
SELECT fact(m, 'k') AS k, r(variance) AS variance, r(pca_project(m, ARRAY[10, 20, 30])) AS largest,
       r(pca_reconstruct(m, pca_project(m, ARRAY[10, 20, 30]))) AS rebuilt
FROM (SELECT pca_fit(ARRAY[g, 2 * g, 3 * g], 3, '{"whiten": true}') AS m FROM generate_series(1, 10) g) s, pca_components(m);

-- By variance kept: the first component has exactly 0.9.
CREATE TEMP TABLE plus AS SELECT * FROM (VALUES (3, 0), (-3, 0), (0, 1), (0, -1)) t(x, y);
SELECT wanted, fact(m, 'k') AS k, r(fact(m, 'variance_kept')) AS kept
FROM (SELECT wanted, pca_fit(ARRAY[x, y], NULL, jsonb_build_object('variance', wanted)) AS m
      FROM plus, unnest('{0.9,0.91,1}'::numeric[]) wanted GROUP BY wanted) s ORDER BY wanted;

-- The variances are 6 and 2/3, and each gains 1/30. So the anomaly score is the root of 4 / 6.0333 + 25 / 0.7.
SELECT r(pca_reconstruct(m, pca_project(m, ARRAY[2, 5]))) AS rebuilt, r(anomaly_score(m, ARRAY[2, 5])) AS error,
       pca_project(m, ARRAY[2, NULL]) AS incomplete
FROM (SELECT pca_fit(ARRAY[x, y], 1) AS m FROM plus) s;

-- Weights are frequencies: 0, 0, 0, 4 has sample variance 4.
SELECT r(variance) FROM pca_components((SELECT pca_fit(x, 1, NULL, w) FROM (VALUES (0, 3), (4, 1)) t(x, w)));

-- Scaling and log are undone.
SELECT r(pca_reconstruct(m, pca_project(m, ROW(100, 3)))) AS rebuilt
FROM (SELECT pca_fit(t, 2, '{"log": ["a"]}') AS m FROM (VALUES (1, 1), (10, 5), (1000, 2)) t(a, b)) s;

-- One row has no components.
SELECT fact(m, 'k') AS k, pca_project(m, ARRAY[5, 5]), pca_reconstruct(m, '{}') FROM (SELECT pca_fit(ARRAY[1, 2], 2) AS m) s;
