\pset format unaligned
-- One component has the maximum likelihood mean and covariance.
SELECT r(mean) AS mean, r(covariance) AS covariance
FROM (VALUES ('{3,4,5,6,7}'::int[]), ('{3,9,9,3}')) v(xs), gmm_components((SELECT gmm_fit(ARRAY[x], 1) FROM unnest(xs) x));
SELECT r(mean) AS mean, r(covariance) AS covariance, array_dims(covariance)
FROM gmm_components((SELECT gmm_fit(ARRAY[x, y], 1) FROM (VALUES (3, 8), (4, 7), (5, 5), (6, 3), (7, 2)) v(x, y)));

-- Large, collinear values.
CREATE TEMP TABLE collinear AS SELECT ARRAY[v, 2 * v] AS v FROM generate_series(0, 39) g, LATERAL (SELECT 1e8 * (g % 2) + 1e6 * (g / 2)) s(v);
SELECT r(weight) AS weight, r(mean, 0) AS mean, (SELECT bool_and(abs(gmm_log_density(m, v)) < 100) FROM collinear) AS finite
FROM (SELECT gmm_fit(v, 2) AS m FROM collinear) s, gmm_components(m);

-- Tight clusters, far apart.
SELECT kind, r(mean) AS mean, r(covariance) AS variance
FROM (SELECT kind, gmm_fit(ARRAY[a + b], 2, jsonb_build_object('covariance', kind)) AS m
      FROM unnest('{1.7e9,1.8e9}'::float8[]) a, generate_series(-1, 1) b, unnest('{full,diag,tied,spherical}'::text[]) kind
      GROUP BY kind) s, gmm_components(m) ORDER BY kind, cluster;

-- Tiny values: -log(2 pi 1e-8) / 2.
SELECT r(gmm_log_density(gmm_fit(ARRAY[x], 1), ARRAY[0])) AS density FROM unnest('{-0.0001,0.0001}'::float8[]) x;

-- A remote row: log(1/2) - log(2 pi) / 2 - 980^2 / 2 = -480201.6.
SELECT r(cluster_probabilities(m, ARRAY[1000])) AS probabilities, r(gmm_log_density(m, ARRAY[1000]) / -480201.6) AS relative_density
FROM (SELECT gmm_fit(ARRAY[x], 2) AS m FROM unnest('{-1,1,19,21}'::int[]) x) s;

-- Each covariance type, on two rectangles with variances (1, 4) and (9, 16).
SELECT kind, r(covariance, 3) AS covariance
FROM (SELECT kind, gmm_fit(ARRAY[at + x * a, at + y * b], 2, jsonb_build_object('covariance', kind)) AS m
      FROM (VALUES (0, 1, 2), (100, 3, 4)) v(at, a, b), unnest('{-1,1}'::int[]) x, unnest('{-1,1}'::int[]) y,
        unnest('{full,diag,tied,spherical}'::text[]) kind GROUP BY kind) s, gmm_components(m) ORDER BY kind, cluster;

-- Densities are in original units whatever the scaling: a normal with variance 2 at its mean, and BIC = 2 log 5 - 10 * log likelihood.
SELECT r(gmm_log_density(m, ROW(5))) AS density, r(fact(m, 'log_likelihood')) AS likelihood, r(fact(m, 'bic')) AS bic
FROM (SELECT gmm_fit(ROW(x), 1) AS m FROM generate_series(3, 7) x) s;
-- Under "log" too: the density integrates to 1.
SELECT r(sum(exp(gmm_log_density(m, ROW(x / 100.0)))) / 100, 2) AS integral
FROM (SELECT gmm_fit(ROW(x), 1, '{"log": true}') AS m FROM generate_series(3, 7) x) s, generate_series(-1000, 9000) x;

-- Labels do not depend on units, and an unrelated category does not lose the species.
CREATE TEMP TABLE birds AS
SELECT species, bill_length_mm, bill_depth_mm, flipper_length_mm, body_mass_g, row_number() OVER () % 3 = 0 AS tagged
FROM penguins WHERE body_mass_g IS NOT NULL;
CREATE TEMP VIEW in_units AS
SELECT species, b, ARRAY[bill_length_mm, bill_depth_mm, flipper_length_mm, body_mass_g] AS grams,
       ARRAY[bill_length_mm * 1000, bill_depth_mm / 25.4, flipper_length_mm, body_mass_g / 1e6] AS tonnes FROM birds b;
SELECT r(adjusted_rand_agg(cluster_assign(in_grams, grams), cluster_assign(in_tonnes, tonnes))) AS across_units,
       adjusted_rand_agg(cluster_assign(with_tag, b), species) >= 0.9 AS finds_species
FROM in_units, (SELECT gmm_fit(grams, 3) AS in_grams, gmm_fit(tonnes, 3) AS in_tonnes,
                       gmm_fit(b, 3, '{"exclude": ["species"]}') AS with_tag FROM in_units) s;

-- Categories alone: a quarter of the rows are "a".
SELECT r(mean) AS chances, r(covariance) AS covariance, r(exp(gmm_log_density(m, ROW('a'))), 2) AS chance_of_a
FROM (SELECT gmm_fit(ROW(CASE g % 4 WHEN 0 THEN 'a' ELSE 'b' END), 1) AS m FROM generate_series(1, 1000) g) s, gmm_components(m);

-- Choosing the number of components.
SELECT setseed(0.25);
SELECT d, avg((k = 1)::int) >= 0.9 AS mostly_one
FROM (SELECT d, fact(gmm_fit((ARRAY[normal(), normal(), normal(), normal()])[1:d]), 'k') AS k
      FROM generate_series(1, 4) d, generate_series(1, 300) grp, generate_series(1, 30) GROUP BY d, grp) s GROUP BY d ORDER BY d;
SELECT fact(m, 'k') AS k, (SELECT k FROM cluster_k_scores(m) ORDER BY score LIMIT 1) AS lowest_bic,
       (SELECT score = fact(m, 'bic') FROM cluster_k_scores(m) WHERE chosen) AS same_bic
FROM (SELECT gmm_fit(ARRAY[10 * (g % 3) + normal(), 10 * (g % 4) + normal()]) AS m FROM generate_series(1, 2400) g) s;

-- "init" keeps the numbers, and restarts a component that has no rows.
SELECT cluster, r(mean) AS mean
FROM gmm_components((SELECT gmm_fit(x, NULL, '{"init": [20, 0, 5000]}') FROM unnest('{-1,0,1,19,21,59,61}'::int[]) x));

-- Odd groups: one row, and a constant column.
SELECT fact(gmm_fit(ARRAY[1, 2], 3), 'k') AS one_row;
SELECT size, r(center) FROM cluster_centers((SELECT gmm_fit(ARRAY[x, 7], 2) FROM unnest('{-1,1,19,21}'::int[]) x));

-- Three blobs stay three components when many rows share one value of another column, and when they are rounded.
SELECT setseed(0.1);
CREATE TEMP TABLE tied_values AS
SELECT g % 3 AS blob, g % 3 * 10 + normal() AS x, g % 3 % 2 * 9 + normal() AS y, CASE WHEN random() < 0.6 THEN normal() END AS often_null,
       CASE WHEN random() < 0.5 THEN random() ELSE 0 END AS often_zero FROM generate_series(1, 3000) g;
SELECT r(adjusted_rand_agg(blob, cluster_assign(filled, ROW(x, y, often_null))), 2) AS with_nulls,
       r(adjusted_rand_agg(blob, cluster_assign(zeros, ROW(x, y, often_zero))), 2) AS with_zeros, min(fact(rounded, 'k')) AS rounded_k
FROM tied_values, (SELECT gmm_fit(ROW(x, y, often_null), 3) AS filled, gmm_fit(ROW(x, y, often_zero), 3) AS zeros,
                          gmm_fit(ARRAY[round(x), round(y)]) AS rounded FROM tied_values) s;
-- A value with a gap around it is a cluster of its own, and stays narrow.
SELECT r(mean[1], 0) AS mean, r(covariance[1][1], 1) AS variance
FROM gmm_components((SELECT gmm_fit(CASE WHEN blob = 0 THEN 0 ELSE 230 + x - 10 * blob END, 2) FROM tied_values)) ORDER BY 1;
-- A tied mixture finds one row in fifty that lies apart in one of six columns.
SELECT size FROM cluster_centers((
  SELECT gmm_fit(ARRAY[10 * (g % 50 = 0)::int + normal(), normal(), normal(), normal(), normal(), normal()], 2, '{"covariance": "tied"}')
  FROM generate_series(1, 3000) g)) ORDER BY cluster;
