\pset format unaligned
-- Along a straight line, Isomap gives the distance from the mean, and no second dimension.
CREATE TEMP TABLE line_model AS SELECT isomap_fit(ARRAY[3 * t, 4 * t]) AS m FROM unnest('{0,1,2,3,9}'::int[]) t;
SELECT t, r(isomap_project(m, ARRAY[3 * t, 4 * t]), 1) FROM line_model, unnest('{0,3,9,2.5}'::float8[]) t;
SELECT model_info(m) - 'features' AS info FROM line_model;

-- Three quarters of a circle of radius 10 unroll to 15 pi = 47.1, though the ends are 14.1 apart.
SELECT r(abs((isomap_project(m, ARRAY[10, 0]))[1] - (isomap_project(m, ARRAY[0, -10]))[1]), 1) AS length
FROM (SELECT isomap_fit(ARRAY[10 * cosd(g), 10 * sind(g)], 1) AS m FROM generate_series(0, 270) g) s;
-- Ten degrees of the equator are 1,112 km.
SELECT r(abs((isomap_project(m, point(0, 0)))[1] - (isomap_project(m, point(10, 0)))[1]) / 1000, 0) AS km
FROM (SELECT isomap_fit(point(g, 0), 1, '{"metric": "haversine"}') AS m FROM generate_series(0, 10) g) s;
-- Parts that share no neighbors are joined across their gap: from 1 to 1,020.
SELECT r(abs((isomap_project(m, 1))[1] - (isomap_project(m, 1020))[1]), 1) AS length
FROM (SELECT isomap_fit(start + g) AS m FROM unnest('{0,1000}'::int[]) start, generate_series(1, 20) g) s;

-- LLE lines such parts up, each with its own shape.
SELECT start, r(abs(corr(g, p[1])), 2) AS straight, r(var_pop(p[1])) AS variance,
       r(abs(avg(p[1])) - (max(p[1]) - min(p[1])) / 2, 1) AS half_gap
FROM (SELECT lle_fit(start + g) AS m FROM unnest('{0,1000}'::int[]) start, generate_series(1, 40) g) s,
     unnest('{0,1000}'::int[]) start, generate_series(1, 40) g, lle_project(m, start + g) p GROUP BY 1 ORDER BY 1;

-- A stray row with neighbors in both parts does not tie them together.
WITH grids AS (SELECT part, ARRAY[200 * part + i, j]::float8[] AS v FROM generate_series(0, 1) part, generate_series(0, 19) i, generate_series(0, 19) j)
SELECT part, r(stddev_pop(p[1]), 0) AS first, r(stddev_pop(p[2]), 0) AS second
FROM (SELECT lle_fit(v) AS m FROM (SELECT v FROM grids UNION ALL SELECT '{109.5,10}') s) s, grids, lle_project(m, v) p
GROUP BY 1 ORDER BY 1;
-- A line has one dimension, and a constant column none.
SELECT fact(lle_fit(ARRAY[g, 2 * g, 3 * g], 3), 'k') AS line, fact(lle_fit(ROW(g, 5)), 'k') AS with_constant FROM generate_series(1, 50) g;

-- A swiss roll. The first coordinate follows the turn, on rows that the fit never saw.
SELECT setseed(0.5);
CREATE TEMP TABLE roll AS
SELECT g <= 2000 AS seen, turn, ARRAY[turn * cos(turn), 21 * random(), turn * sin(turn)] AS v
FROM (SELECT g, pi() * (1.5 + 3 * random()) AS turn FROM generate_series(1, 2300) g) s;
CREATE TEMP TABLE roll_models AS
SELECT isomap_fit(v) AS isomap, lle_fit(v) AS lle, pca_fit(v, 2) AS pca, isomap_fit(v, 2, '{"landmarks": 1200}') AS sampled
FROM roll WHERE seen;
SELECT method, abs(corr(by_turn, by_score)) > 0.98 AS unrolled
FROM (SELECT method, rank() OVER (PARTITION BY method ORDER BY turn) AS by_turn, rank() OVER (PARTITION BY method ORDER BY p[1]) AS by_score
      FROM roll, roll_models,
        LATERAL (VALUES ('isomap', isomap_project(isomap, v)), ('isomap, sampled', isomap_project(sampled, v)),
                        ('lle', lle_project(lle, v)), ('pca', pca_project(pca, v))) p(method, p)
      WHERE NOT seen) s GROUP BY 1 ORDER BY 1;
SELECT model_info(isomap) -> 'estimated' AS whole, model_info(sampled) -> 'estimated' AS sampled FROM roll_models;
-- LLE's coordinates are uncorrelated, with mean 0 and variance 1.
SELECT r(avg(p[1])) AS mean, r(var_pop(p[1])) AS first, r(var_pop(p[2])) AS second, r(corr(p[1], p[2])) AS correlation
FROM roll, roll_models, lle_project(lle, v) p WHERE seen;

-- One row, equal rows and two rows have fewer dimensions than asked for.
SELECT xs, r(isomap_project(isomap, ARRAY[xs[1], 0])) AS isomap, r(lle_project(lle, ARRAY[xs[1], 0])) AS lle
FROM (SELECT xs, isomap_fit(ARRAY[x, 0]) AS isomap, lle_fit(ARRAY[x, 0]) AS lle
      FROM (VALUES ('{7}'::int[]), ('{7,7,7}'), ('{5,0,0,0,0}')) v(xs), unnest(xs) x GROUP BY xs) s ORDER BY xs;
SELECT lle_project(lle, ARRAY[1, NULL, 3]) IS NULL AS missing FROM roll_models;

SELECT failure($$SELECT lle_project(isomap, ARRAY[1, 2, 3]) FROM roll_models$$);
SELECT failure($$SELECT cluster_assign(lle, ARRAY[1, 2, 3]) FROM roll_models$$);
SELECT failure($$SELECT isomap_project(isomap, ARRAY[1, 2]) FROM roll_models$$);
