SET client_min_messages = warning;
CREATE SCHEMA sketches;
SET search_path = sketches, public;

-- Noise from a hash, rounded, is the same in every version of PostgreSQL and with every maths library.
CREATE FUNCTION uniform(i int, stream int) RETURNS float8 IMMUTABLE PARALLEL SAFE
  RETURN (hashint4extended(i, stream) & 4294967295)::float8 / 4294967296;
CREATE FUNCTION noise(i int, stream int) RETURNS float8 IMMUTABLE PARALLEL SAFE
  RETURN round(1024 * sqrt(-2 * ln(1 - uniform(i, stream))) * cos(2 * pi() * uniform(i, stream + 100))) / 1024;
CREATE FUNCTION pca_numbers(model bytea) RETURNS float8[] RETURN
  ARRAY(SELECT x FROM pca_components(model), unnest(ARRAY[variance, variance_ratio] || loadings) x)
  || pca_reconstruct(model, array_fill(1, ARRAY[fact(model, 'k')::int]));
CREATE FUNCTION same_pca(a bytea, b bytea) RETURNS boolean RETURN
  model_info(a) - 'variance_kept' = model_info(b) - 'variance_kept'
  AND (SELECT bool_and(abs(x - y) <= 1e-9 * greatest(abs(y), 1)) FROM unnest(pca_numbers(a), pca_numbers(b)) u(x, y));

-- Days differ in their means. A category, a gap in a column and the block each come late or only on some days.
CREATE TABLE orders AS
SELECT i AS id, day, 1e6 + day + noise(i, 1) AS price,
       CASE WHEN day <> 0 AND (day < 3 OR i % 7 <> 0) THEN day * noise(i, 2) + 2 * noise(i, 1) END AS discount,
       exp(2 * noise(i, 3) + day) AS spend,
       CASE WHEN i % 11 <> 0 THEN (ARRAY['web', 'shop', 'phone'])[1 + i % (1 + day % 3)] END AS channel,
       CASE WHEN day % 2 = 1 AND i % 1000 > 600 THEN ARRAY[noise(i, 4) + day, noise(i, 1)] END AS extra,
       i % 4 / 2.0 AS weight
FROM generate_series(0, 5999) i, LATERAL (SELECT i / 1000) d(day);

-- PCA from sketches equals PCA on the rows, however small the samples: merged by the fit, or twice before it.
CREATE FUNCTION pca_is_exact(features text, options jsonb, weight text DEFAULT '1') RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  exact boolean;
BEGIN
  EXECUTE format($q$
    WITH days AS (SELECT day, feature_sketch(%1$s, $1 || '{"rows": 10}', %2$s) AS s FROM orders o GROUP BY day),
         halves AS (SELECT feature_sketch(s ORDER BY day DESC) AS s FROM days GROUP BY day %% 2),
         whole AS (SELECT feature_sketch(s) AS s FROM halves),
         direct AS (SELECT pca_fit(%1$s, 3, $1, %2$s) AS model FROM orders o)
    SELECT same_pca((SELECT pca_fit(s, 3 ORDER BY day) FROM days), model)
       AND same_pca((SELECT pca_fit(s, 3 ORDER BY day DESC) FROM days), model)
       AND same_pca((SELECT pca_fit(s, 3) FROM whole), model) FROM direct$q$, features, weight)
  INTO exact USING options;
  RETURN exact;
END $$;
CREATE TABLE cases (name text, features text, options jsonb, weight text DEFAULT '1');
INSERT INTO cases VALUES
  ('array', 'ARRAY[price, spend, day]', '{}', DEFAULT),
  ('real array', 'ARRAY[price, spend, day]::real[]', '{"scale": "standard"}', DEFAULT),
  ('array with gaps', 'ARRAY[price, discount, day]', '{"missing": "mean"}', DEFAULT),
  ('positional row', 'ROW(price, discount, channel)', '{}', DEFAULT),
  ('named row', 'o', '{}', DEFAULT),
  ('unscaled', 'o', '{"scale": "none", "exclude": ["spend"]}', DEFAULT),
  ('log', 'o', '{"log": ["spend", "extra"]}', DEFAULT),
  ('fills', 'o', '{"missing": {"discount": 0, "extra": 5, "channel": "mail"}, "log": ["extra"]}', DEFAULT),
  ('weights', 'o', '{"exclude": ["weight"]}', 'weight'),
  ('skipped rows', 'ARRAY[price, CASE WHEN id % 9 > 0 THEN spend END, day]', '{}', DEFAULT);
SELECT name, pca_is_exact(features, options, weight) FROM cases;
-- The comparison notices one changed value.
SELECT same_pca(pca_fit(ARRAY[price, day], 2), pca_fit(ARRAY[price, day + 0.001 * (id = 0)::int], 2)) FROM orders;

-- A group with no usable row has no sketch, and NULL adds nothing.
CREATE TABLE days AS SELECT day, feature_sketch(ARRAY[price, discount], '{"rows": 100}') AS s FROM orders GROUP BY day;
SELECT day, fact(s, 'rows') AS rows, fact(s, 'rows_skipped') AS skipped FROM days ORDER BY day;
SELECT fact(feature_sketch(s), 'rows') AS rows, fact(feature_sketch(s), 'rows_skipped') AS skipped,
       kmeans_agg(s, 2) FILTER (WHERE s IS NULL) AS from_nulls FROM days;

-- A window goes on adding rows after each sketch.
SELECT day, fact(s, 'rows') AS rows, fact(s, 'sample_rows') AS sampled
FROM (SELECT day, feature_sketch(s) OVER (ORDER BY day) AS s FROM days) w ORDER BY day;

-- Parallel workers sketch their shares, and merge stored sketches too.
CREATE TABLE hundreds AS SELECT feature_sketch(o, '{"rows": 20}') AS s FROM orders o GROUP BY id / 100;
CREATE TABLE serial_fit AS SELECT pca_fit(o, 3) AS model FROM orders o;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 2;
EXPLAIN (COSTS OFF) SELECT feature_sketch(o, '{"rows": 50}'), pca_fit(o, 3) FROM orders o;
CREATE TABLE parallel_fit AS SELECT feature_sketch(o, '{"rows": 50}') AS s, pca_fit(o, 3) AS model FROM orders o;
EXPLAIN (COSTS OFF) SELECT feature_sketch(s), pca_fit(s, 3) FROM hundreds;
CREATE TABLE parallel_merge AS SELECT feature_sketch(s) AS s, pca_fit(s, 3) AS model FROM hundreds;
SET max_parallel_workers_per_gather = 0;
SELECT fact(p.s, 'sample_rows') AS sampled, same_pca(p.model, f.model) AS fit,
       same_pca((SELECT pca_fit(s, 3) FROM (SELECT p.s) one), f.model) AS sketch
FROM (TABLE parallel_fit UNION ALL TABLE parallel_merge) p, serial_fit f;

-- model_info
SELECT jsonb_pretty(model_info(feature_sketch(t, '{"rows": 2}', n)))
FROM (VALUES (1, 'a', 1), (3, 'b', 1), (NULL, 'b', 2), (NULL, NULL, 1)) v(x, kind, n), LATERAL (SELECT x, kind) t;
SELECT model_info(feature_sketch(ROW(x, NULL::int))) -> 'means' AS means FROM generate_series(1, 4) x;

-- A sketch that holds all its rows fits as the rows do, in every fit. Otherwise only moments stay exact.
CREATE TABLE birds AS SELECT year, bill_length_mm, bill_depth_mm, flipper_length_mm, body_mass_g FROM penguins;
CREATE TABLE years AS
SELECT feature_sketch(b, '{"exclude": ["year"]}') AS whole, feature_sketch(b, '{"exclude": ["year"], "rows": 50}') AS part
FROM birds b GROUP BY year;
CREATE FUNCTION fit_from(fit text, features text, source text, options text DEFAULT '{}') RETURNS bytea LANGUAGE plpgsql AS $$
DECLARE
  model bytea;
BEGIN
  EXECUTE format('SELECT %s(%s, 2, %L) FROM %s', fit, features, options, source) INTO model;
  RETURN model;
END $$;
CREATE TABLE fits AS
SELECT proname AS fit, fit_from(proname, 'b', 'birds b', '{"exclude": ["year"]}') AS from_rows,
       fit_from(proname, 'whole', 'years') AS from_whole, fit_from(proname, 'part', 'years') AS from_part,
       aggcombinefn <> 0 AS needs_only_moments
FROM pg_proc JOIN pg_aggregate ON aggfnoid = oid
WHERE aggfinalfn = 'fit_final'::regproc AND pronargs = 4;
SELECT count(*) >= 5 AS found,
       array_agg(fit) FILTER (WHERE NOT needs_only_moments AND from_whole <> from_rows) AS differ,
       array_agg(fit) FILTER (WHERE (model_info(from_whole) -> 'estimated')::boolean) AS estimated_from_whole,
       array_agg(fit) FILTER (WHERE (model_info(from_part) -> 'estimated')::boolean = needs_only_moments) AS mislabelled,
       array_agg(fit) FILTER (WHERE fact(from_part, 'rows') <> fact(from_rows, 'rows')) AS miscounted
FROM fits;
SELECT sum(size), r(sum(share)) AS share FROM cluster_centers((SELECT kmeans_agg(part, 7) FROM years));
-- A merged sample is as large as the largest, unless told otherwise. Once estimated, always estimated.
SELECT info -> 'sample_rows' AS sampled, info -> 'estimated' AS estimated
FROM (SELECT ARRAY[feature_sketch(whole), feature_sketch(whole, '{"rows": 30}'),
                   feature_sketch(part), feature_sketch(part, '{"rows": 1000}')] FROM years) m(merged),
     unnest(merged) s, model_info(s) info;

-- The metric belongs to the fit.
CREATE TABLE places AS SELECT ARRAY[i % 2 * 90 + i / 10, i % 5 * 10] AS v FROM generate_series(0, 39) i;
SELECT (SELECT kmeans_agg(v, 2, o) FROM places) = kmeans_agg(s, 2, o) AS same, o
FROM (SELECT feature_sketch(v) AS s FROM places) p, unnest(ARRAY['{"metric": "cosine"}', '{"metric": "haversine"}']::jsonb[]) o
GROUP BY o ORDER BY o;

-- Mistakes
\pset format unaligned
\pset tuples_only on
CREATE FUNCTION merging(a text, b text) RETURNS text RETURN failure(format(
  'SELECT feature_sketch(s) FROM (SELECT feature_sketch(%s) FROM birds b UNION ALL SELECT feature_sketch(%s) FROM birds b) u(s)',
  a, b));
SELECT merging('b', $$b, '{"scale": "none"}'$$);
SELECT merging('b', $$b, '{"missing": "skip"}'$$);
SELECT split_part(merging($$b, '{"missing": {"year": 1}}'$$, $$b, '{"missing": {"year": 2}}'$$), ':', 1);
SELECT split_part(merging('b', $$b, '{"log": ["year"]}'$$), ':', 1);
SELECT merging('b', $$b, '{"exclude": ["year"]}'$$);
SELECT merging('ARRAY[year]', 'ARRAY[year, year]');
SELECT merging('ARRAY[year]', 'ROW(year)');
SELECT merging('ROW(year)', 'ROW(year::text)');
SELECT merging('ROW(ARRAY[year])', 'ROW(ARRAY[year, year])');
SELECT merging('b', $$b, '{"scale": "standard", "seed": 5, "rows": 7}'$$);
SELECT failure($$SELECT kmeans_agg(whole, 2, '{"scale": "none"}') FROM years$$);
SELECT split_part(failure($$SELECT pca_fit(whole, 2, '{"log": ["body_mass_g"]}') FROM years$$), ':', 1);
SELECT failure($$SELECT gmm_fit(whole, 2, '{"exclude": ["body_mass_g"]}') FROM years$$);
SELECT failure($$SELECT kmeans_agg(whole, 2, '{"scale": "standard", "exclude": ["year"]}') FROM years$$);
SELECT failure($$SELECT kmeans_agg(whole, 2, NULL, 2) FROM years$$);
SELECT failure($$SELECT feature_sketch(v, '{"rows": 0}') FROM places$$);
SELECT failure($$SELECT feature_sketch(v, '{"metric": "cosine"}') FROM places$$);
SELECT failure($$SELECT kmeans_agg(from_rows, 2) FROM fits$$);
SELECT failure($$SELECT cluster_assign(whole, ARRAY[1]) FROM years$$);
SELECT failure($$SELECT kmeans_agg(set_byte(whole, 500, get_byte(whole, 500) # 1), 2) FROM years$$);
\pset format aligned
\pset tuples_only off

-- Past 1,536 features there is no covariance, and PCA falls back on the sample.
CREATE TABLE wide AS
SELECT i, ARRAY(SELECT i % 5 * (j % 7) + i % 3 * (j % 2) FROM generate_series(1, 1537) j)::real[] AS v
FROM generate_series(1, 60) i;
SELECT model_info(feature_sketch(v[:1536])) -> 'has_covariance' AS at_1536,
       model_info(feature_sketch(v)) -> 'has_covariance' AS at_1537 FROM wide;
SELECT same_pca(pca_fit(whole, 2), (SELECT pca_fit(v, 2) FROM wide)) AS exact,
       model_info(pca_fit(part, 2)) -> 'estimated' AS estimated
FROM (SELECT feature_sketch(v) AS whole, feature_sketch(v, '{"rows": 10}') AS part FROM wide GROUP BY i % 2) s;
-- Categories can pass the limit only in a merge.
WITH halves AS (SELECT feature_sketch(ROW(v[:1534], (i % 4)::text)) AS s FROM wide GROUP BY i % 2)
SELECT bool_and((model_info(s) -> 'has_covariance')::boolean) AS apart, model_info(feature_sketch(s)) -> 'has_covariance' AS merged
FROM halves;

-- The size is bounded: by 50,000 rows, and by 16 MB.
SELECT fact(s, 'sample_rows') AS sampled, length(s) AS bytes
FROM (SELECT feature_sketch(ARRAY[i, -i]) AS s FROM unnest(ARRAY[60000, 250000]) n, generate_series(1, n) i GROUP BY n) s;
SELECT fact(s, 'sample_rows') AS sampled, r(length(s) / 2.0 ^ 20, 1) AS megabytes
FROM (SELECT feature_sketch(array_fill(i::float8, ARRAY[2000])) AS s FROM generate_series(1, 3000) i) s;

-- The sample is fair. Five tight groups hold 40, 30, 15, 10 and 5 percent of the rows, and a fit from 2,000 of
-- 100,000 rows must find these shares.
CREATE TABLE groups AS
SELECT i, g, ARRAY[20 * g + noise(i, 1), noise(i, 2)] AS v
FROM generate_series(0, 99999) i, width_bucket(i % 20, ARRAY[8, 14, 17, 19]) g;
CREATE FUNCTION is_fair(model bytea, shares float8[] DEFAULT '{0.4, 0.3, 0.15, 0.1, 0.05}') RETURNS boolean RETURN
  (SELECT count(*) = 5 AND bool_and(abs(share - shares[1 + round(center[1] / 20)::int]) < 0.02) FROM cluster_centers(model));
\set sample '\'{"rows": 2000}\''
CREATE TABLE samples (name text, s bytea);
INSERT INTO samples SELECT 'periodic', feature_sketch(v, :sample ORDER BY i) FROM groups;
INSERT INTO samples SELECT 'ascending', feature_sketch(v, :sample ORDER BY v) FROM groups;
INSERT INTO samples SELECT 'descending', feature_sketch(v, :sample ORDER BY v DESC) FROM groups;
INSERT INTO samples SELECT 'five distinct rows', feature_sketch(ARRAY[20 * g, 0], :sample ORDER BY g) FROM groups;
INSERT INTO samples SELECT 'one heavy duplicate', feature_sketch(CASE WHEN g = 0 THEN '{0, 0}' ELSE v END, :sample) FROM groups;
INSERT INTO samples SELECT 'unequal shards', feature_sketch(v, :sample) FROM groups GROUP BY g = 4 AND i < 2000, g = 3;
INSERT INTO samples SELECT 'unequal samples', feature_sketch(v, jsonb_build_object('rows', 2000 / (1 + g * g))) FROM groups GROUP BY g;
INSERT INTO samples SELECT 'identical shards', s FROM samples, generate_series(1, 20) WHERE name = 'ascending';
INSERT INTO samples
WITH RECURSIVE parts AS MATERIALIZED (
  SELECT part, feature_sketch(v, :sample) AS s FROM (SELECT v, ntile(100) OVER (ORDER BY v) AS part FROM groups) g GROUP BY part
), running AS (
  SELECT * FROM parts WHERE part = 1
  UNION ALL
  SELECT p.part, (SELECT feature_sketch(s) FROM (VALUES (r.s), (p.s)) two(s)) FROM running r JOIN parts p ON p.part = r.part + 1
)
SELECT 'merged 99 times', s FROM running WHERE part = 100;
SELECT name, is_fair(model) AS fit, is_fair((SELECT kmeans_agg(s, 5) FROM (SELECT merged) o(s))) AS merged
FROM (SELECT name, kmeans_agg(s, 5) AS model, feature_sketch(s) AS merged FROM samples GROUP BY name) m ORDER BY name;
SELECT is_fair(kmeans_agg(s, 5), '{0.2, 0.2, 0.2, 0.2, 0.2}') AS by_weight, is_fair(kmeans_agg(s, 5)) AS by_rows
FROM (SELECT feature_sketch(v, :sample, (ARRAY[3, 4, 8, 12, 24])[g + 1]) AS s FROM groups) s;

-- It is also stratified. Over 20 seeds, independent draws would miss the largest share by about 0.011.
SELECT sqrt(avg((share - 0.4) ^ 2)) < 0.005 AS steady, count(DISTINCT share) AS seeds
FROM (SELECT feature_sketch(v, jsonb_build_object('rows', 2000, 'seed', seed)) AS s
      FROM groups, generate_series(1, 20) seed WHERE i < 20000 GROUP BY seed) s,
     cluster_centers((SELECT kmeans_agg(one, 5) FROM (SELECT s) o(one))) c
WHERE cluster = 1;

-- Five far rows in 100,000 stay in a sample of 500, wherever they come, and still count as five.
SELECT place, size, r(center[2], -1) AS y
FROM (SELECT place, kmeans_agg(s, 6) AS model
      FROM (SELECT place, feature_sketch(CASE WHEN i - place BETWEEN 0 AND 4 THEN ARRAY[40, 1000 + noise(i, 3)] ELSE v END,
                                         '{"rows": 500}' ORDER BY i) AS s
            FROM groups, unnest(ARRAY[0, 50000, 99995]) place GROUP BY place) s
      GROUP BY place) m, cluster_centers(model)
WHERE cluster = 6 ORDER BY place;

-- Spilling does not change a sketch.
CREATE VIEW by_group AS SELECT g, feature_sketch(v, '{"rows": 8000}') AS s FROM groups GROUP BY g;
SET enable_sort = off;
CREATE TABLE in_memory AS TABLE by_group;
SET pg_unsupervised.work_mem = '1MB';
SELECT bool_and(a.s = b.s) AS same FROM in_memory a JOIN by_group b USING (g);

DROP SCHEMA sketches CASCADE;

-- A sampled row is one piece of evidence, however many rows it stands for, and however uneven the sketches are.
SELECT setseed(0.1);
CREATE TEMP TABLE three_blobs AS SELECT g, ARRAY[g % 3 * 10 + normal(), normal()] AS v FROM generate_series(1, 30000) g;
SELECT sample, fact(kmeans_agg(s), 'k') AS kmeans, fact(gmm_fit(s), 'k') AS gmm, fact(hdbscan_fit(s), 'k') AS hdbscan
FROM (SELECT '99 rows' AS sample, feature_sketch(v, '{"rows": 99}') AS s FROM three_blobs
      UNION ALL SELECT '500 rows', feature_sketch(v, '{"rows": 500}') FROM three_blobs
      UNION ALL SELECT 'uneven', feature_sketch(v, '{"rows": 500}') FROM three_blobs GROUP BY CASE WHEN g <= 5000 THEN g % 10 END) s
GROUP BY 1 ORDER BY 1;
