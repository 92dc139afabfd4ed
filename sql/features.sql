\pset format unaligned
-- The same points in every type give the same bytes.
CREATE DOMAIN amount AS numeric CHECK (VALUE < 1000);
CREATE DOMAIN pair AS amount[];
CREATE TEMP TABLE points AS SELECT g % 7 * 3 AS x, g % 5 - 2 AS y FROM generate_series(1, 100) g;
SELECT count(*) AS types, count(DISTINCT model) AS models FROM (
  SELECT unnest(ARRAY[
    kmeans_agg(ARRAY[x, y]::int2[], 3), kmeans_agg(ARRAY[x, y], 3), kmeans_agg(ARRAY[x, y]::int8[], 3),
    kmeans_agg(ARRAY[x, y]::real[], 3), kmeans_agg(ARRAY[x, y]::float8[], 3), kmeans_agg(ARRAY[x, y]::numeric[], 3),
    kmeans_agg(ARRAY[x, y]::pair, 3), kmeans_agg(ARRAY[[x], [y]], 3), kmeans_agg(format('[-3:-2]={%s,%s}', x, y)::int[], 3),
    kmeans_agg(point(x, y), 3), kmeans_agg(format('{%s,%s}', x, y), 3), kmeans_agg(format(' [%s, %s] ', x, y)::varchar, 3),
    kmeans_agg(json_build_array(x, y), 3), kmeans_agg(jsonb_build_array(x, y), 3)]) AS model
  FROM points) s;

-- Single values, with times as extract(epoch ...) gives them, whatever the settings.
CREATE FUNCTION pg_temp.read(x anyelement) RETURNS float8 LANGUAGE sql
  AS $$ SELECT center[1] FROM cluster_centers((SELECT kmeans_agg(x, 1))) $$;
SET TimeZone = 'Asia/Tokyo';
SET DateStyle = 'SQL, DMY';
SELECT pg_temp.read(true) AS boolean, pg_temp.read(12.34::money) AS money, pg_temp.read(date '1970-01-03') AS date,
       pg_temp.read(timestamp '2001-09-09 01:46:40.5') AS timestamp, pg_temp.read(timestamptz '2001-09-09 03:46:40+02') AS timestamptz,
       pg_temp.read(time '01:00:01') AS time, pg_temp.read(timetz '03:00:01+02') AS timetz,
       pg_temp.read(interval '1 year 2 months 3 days 4.5 s') = extract(epoch FROM interval '1 year 2 months 3 days 4.5 s') AS interval;
SELECT setseed(0.1);
SELECT count(*) AS numerics, count(*) FILTER (WHERE pg_temp.read(x) = x::float8) AS exact
FROM (SELECT round((random() - 0.5)::numeric * 10.0 ^ (g % 40 - 15), g % 23) AS x FROM generate_series(1, 2000) g) s;

-- A table as it is.
CREATE TYPE tier AS ENUM ('gold', 'basic');
CREATE TEMP TABLE customers (
  code text PRIMARY KEY, "ID" int, shop_id int, token uuid, gone int, age int, spend money, joined date, seen timestamptz,
  stay interval, plan tier, region char(4), active boolean, tastes real[]);
ALTER TABLE customers DROP COLUMN gone;
INSERT INTO customers
SELECT 'c' || g, g, g % 3, gen_random_uuid(), nullif(20 + g % 2 * 40 + g % 5, 22), (g % 9)::numeric, date '2020-01-01' + g,
       timestamptz '2020-01-01 00:00+00' + g % 11 * interval '1 hour', g % 13 * interval '1 day 1 hour',
       (ARRAY['gold', 'basic'])[g % 2 + 1]::tier, (ARRAY['N', 'S', NULL])[g % 3 + 1], g % 2 = 0,
       CASE WHEN g > 3 THEN ARRAY[g % 2, g % 7] END
FROM generate_series(1, 200) g;
CREATE TEMP TABLE segments AS SELECT kmeans_agg(c, 3) AS m FROM customers c;
SELECT jsonb_array_elements_text(model_info(m) -> 'features') AS feature FROM segments;
SELECT (model_info(m) -> 'options') - 'columns' AS options, fact(m, 'rows') AS rows FROM segments;
SELECT kmeans_agg(c, 3 ORDER BY code DESC) = (TABLE segments) AS same_in_any_order FROM customers c;

-- Rows score alike by name, in any order and letter case, by position, and as JSON.
SELECT bool_and(own = cluster_distances(m, reordered)) AS by_name,
       bool_and(own = cluster_distances(m, ROW(c.age, c.spend, c.joined, c.seen, c.stay, c.plan, c.region, c.active, c.tastes))) AS by_position,
       bool_and(own = cluster_distances(m, to_jsonb(c))) AS jsonb, bool_and(own = cluster_distances(m, to_json(c))) AS json,
       bool_and(own = cluster_distances(m, to_json(c)::text)) AS text
FROM segments, customers c, cluster_distances(m, c) own,
  LATERAL (SELECT tastes::numeric[], 'x'::bytea AS other, active, region::text, plan::text, stay, seen, joined::timestamp,
                  spend::numeric, age::real AS "AGE") reordered;
SELECT bool_and(size = (SELECT count(*) FROM customers c WHERE cluster_assign(m, c) = cluster)) AS sizes_match
FROM segments, cluster_centers(m);
RESET ALL;

-- Choosing columns.
SELECT model_info(kmeans_agg(c, 2, '{"columns": ["shop_id", "Age"]}')) -> 'features' AS chosen,
       model_info(pca_fit(c, 1, '{"exclude": ["code", "ID", "shop_id", "token", "tastes", "region", "plan", "active"], "log": null}'))
         -> 'features' AS excluded FROM customers c;

-- The standard scale: a number has deviation 1, a constant counts for nothing, a category mismatch adds 1, an unseen value matches none,
-- and a block weighs as one number.
CREATE TEMP TABLE two AS
SELECT kmeans_agg(t, 2, '{"scale": "standard", "missing": "mean"}') AS m
FROM (VALUES (0, 5, 'a', ARRAY[0, 0]), (10, 5, 'b', ARRAY[3, 4])) t(x, constant, kind, block);
SELECT what, r((cluster_distances(m, row))[1] ^ 2) AS squared_distance
FROM two, (VALUES ('same', ROW(0, 5, 'a'::text, ARRAY[0, 0])), ('number', ROW(10, 5, 'a'::text, ARRAY[0, 0])),
                  ('constant', ROW(0, 99, 'a'::text, ARRAY[0, 0])), ('category', ROW(0, 5, 'b'::text, ARRAY[0, 0])),
                  ('unseen', ROW(0, 5, 'c'::text, ARRAY[0, 0])), ('block', ROW(0, 5, 'a'::text, ARRAY[3, 4])),
                  ('filled', ROW(NULL::int, 5, 'a'::text, ARRAY[0, 0]))) t(what, row);
SELECT r(center) AS center FROM two, cluster_centers(m);
SELECT cluster_assign(m, ROW('10', '5', 'b', '{3,4}')) AS literals, cluster_assign(m, ROW(NULL, NULL, NULL, NULL)) AS nothing FROM two;

-- Missing values.
CREATE TEMP TABLE gaps AS SELECT * FROM (VALUES (1, 10::float8, 'a'), (3, NULL, NULL), (5, 'NaN', 'a'), (7, 20, 'b'), (NULL, NULL, NULL)) t(a, b, c);
SELECT missing, r(center) AS center, fact(m, 'rows') AS rows, fact(m, 'rows_skipped') AS skipped, cluster_assign(m, ROW(1, NULL, 'a')) AS scored
FROM (SELECT missing, kmeans_agg(g, 1, jsonb_build_object('missing', missing)) AS m
      FROM gaps g, unnest(ARRAY['"mean"', '"skip"', '{"b": 0, "c": "b"}']::jsonb[]) missing GROUP BY 1) s, cluster_centers(m) ORDER BY 1;
SELECT r(center) AS filled_array FROM cluster_centers((SELECT kmeans_agg(ARRAY[a, b], 1, '{"missing": {"f2": 0}}') FROM gaps));
-- A block that is NULL at first is treated as it would be later.
SELECT missing, fact(first, 'rows') AS rows, first = last AS same, r(center) AS center
FROM (SELECT missing, kmeans_agg(t, 1, jsonb_build_object('missing', missing) ORDER BY a) AS first,
             kmeans_agg(t, 1, jsonb_build_object('missing', missing) ORDER BY a DESC) AS last
      FROM (VALUES (1, NULL), (2, ARRAY[3, 6]), (3, ARRAY[3, 12])) t(a, b), unnest(ARRAY['"mean"', '"skip"', '{"b": 0}']::jsonb[]) missing
      GROUP BY 1) s, cluster_centers(first) ORDER BY 1;

-- With "log", the center is sinh of the mean of asinh, and the profile has the plain mean.
CREATE TEMP TABLE spending AS SELECT exp(g / 10.0)::float8 * (1 + 100 * (g = 100)::int) AS spend FROM generate_series(1, 100) g;

SELECT r(center[1] / expected_center) AS center, r(mean / expected_mean) AS mean
FROM (SELECT kmeans_agg(s, 1, '{"log": ["spend"], "scale": "standard"}') AS m,
             sinh(avg(asinh(spend))) AS expected_center, avg(spend) AS expected_mean FROM spending s) t,
  cluster_centers(m), cluster_profile(m);

-- citext ignores case, and a type that is merely named "vector" is a row.
CREATE EXTENSION citext;
SELECT model_info(m) -> 'features' AS features, cluster_assign(m, '{"kind": "BETA"}') AS beta
FROM (SELECT kmeans_agg(t, 2) AS m FROM unnest('{Alpha,ALPHA,alpha,Beta}'::citext[]) k, LATERAL (SELECT k AS kind) t) s;
CREATE TYPE vector AS (a int, b int);
SELECT model_info(kmeans_agg((1, 2)::vector, 1)) -> 'features' AS features;
DROP TYPE vector;
