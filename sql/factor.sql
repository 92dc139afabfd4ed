\pset format unaligned
-- All 256 sign patterns make eight exactly uncorrelated variables of variance 1: two factors, and six noises.
CREATE TEMP TABLE design AS
SELECT ARRAY[2 * z[1] + z[3], 3 * z[1] + z[4], z[1] + 2 * z[5], 10 + z[2] + z[6], -2 * z[2] + z[7], z[2] + 0.5 * z[8]] AS v
FROM (SELECT ARRAY(SELECT 2 * (g >> b & 1) - 1 FROM generate_series(0, 7) b) AS z FROM generate_series(0, 255) g) s;
CREATE TEMP TABLE fit AS SELECT factor_fit(v) AS m FROM design;
SELECT component, r(loadings, 3) AS loadings FROM fit, factor_components(m);

-- The determinant is the product of the noises, 1, times (1 + 4 + 9 + 1/4) (1 + 1 + 4 + 4); the likelihood is
-- -(6 log(2 pi) + log(142.5) + 6) / 2 = -10.9933.
SELECT fact(m, 'k') AS k, r(fact(m, 'log_likelihood')) AS likelihood,
       r(ARRAY(SELECT jsonb_array_elements(model_info(m) -> 'noise_variance')::float8), 3) AS noise,
       (SELECT k FROM cluster_k_scores(m) ORDER BY score LIMIT 1) AS lowest_bic FROM fit;

-- A row that is just the first factor scores 13.25 / 14.25 on it.
SELECT r(factor_project(m, ARRAY[2, 3, 1, 10, 0, 0]), 3) AS scores, r(factor_reconstruct(m, '{1,1}'), 3) AS rebuilt FROM fit;

-- Rotation changes the loadings, not the fit. Sketches give the same fit.
SELECT r(fact(factor_fit(v, 2, '{"rotation": "none"}'), 'log_likelihood')) AS unrotated FROM design;
SELECT r(fact(factor_fit(s, 2), 'log_likelihood')) AS from_sketches FROM (SELECT feature_sketch(v) AS s FROM design GROUP BY v[1]) t;

-- Wide rows: 12 factors in 120 features.
SELECT setseed(0.75);
CREATE TEMP TABLE wide AS
SELECT ARRAY(SELECT f[j % 12 + 1] + 0.5 * f[j / 10 + 1] + normal() FROM generate_series(0, 119) j) AS v
FROM (SELECT array_agg(normal()) AS f FROM generate_series(1, 2000) i, generate_series(1, 12) GROUP BY i) s;
SELECT fact(m, 'k') AS k, model_info(m) -> 'converged' AS converged FROM (SELECT factor_fit(v) AS m FROM wide) s;

-- Odd groups: one row, and a constant feature beside two that are the same.
SELECT fact(factor_fit(ARRAY[1, 2], 2), 'k') AS one_row;
SELECT r(loadings, 3) AS loadings FROM factor_components((SELECT factor_fit(ARRAY[x, 7, x], 1) FROM unnest('{-1,1}'::int[]) x));
