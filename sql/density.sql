\pset format unaligned
-- With radius 1 and 3 rows, the inner rows of each run are core rows, its ends are borders, and 50 is noise.
CREATE TEMP TABLE runs AS SELECT unnest('{0,1,2,3,4,20,21,22,50}'::float8[]) AS x;
CREATE TEMP TABLE run_model AS SELECT dbscan_fit(x, 1, '{"min_samples": 3}') AS m FROM runs;
SELECT cluster_assign(m, x) AS cluster, array_agg(x ORDER BY x) FROM runs, run_model GROUP BY 1 ORDER BY 1;
SELECT cluster, size, r(share) AS share, center FROM run_model, cluster_centers(m);
SELECT model_info(m) - 'features' AS info FROM run_model;
-- A new row needs a core row within the radius: a border row will not do.
SELECT x, cluster_assign(m, x), distance_to_center(m, x) FROM run_model, unnest('{-0.5,2.5,20.25,22.5}'::float8[]) x;

-- Weight 3 is three equal rows, and they are a cluster by themselves.
SELECT cluster, center, share, weighted_k, repeated_k
FROM (SELECT dbscan_fit(x, 1, '{"min_samples": 3}', w) AS m FROM (VALUES (0, 3), (10, 2)) v(x, w)) a,
     (SELECT fact(dbscan_fit(x, 1, '{"min_samples": 3}'), 'k') AS repeated_k FROM unnest('{0,0,0,10,10}'::int[]) x) b,
     fact(m, 'k') weighted_k, cluster_centers(m);

-- The radius is in the metric's unit. A thousandth of a degree along the equator is 111.195 m.
SELECT radius, fact(dbscan_fit(point(g / 1000.0 + 179.996 - 360 * (g > 4)::int, 0), radius,
                               '{"metric": "haversine", "min_samples": 3}'), 'k') AS k
FROM generate_series(0, 9) g, unnest('{111.1,111.3}'::float8[]) radius GROUP BY 1 ORDER BY 1;
-- Directions 10 degrees apart, at any length: 1 - cos is 0.01519.
SELECT radius, fact(dbscan_fit(ARRAY[g * cosd(10 * g), g * sind(10 * g)], radius, '{"metric": "cosine", "min_samples": 3}'), 'k') AS k
FROM generate_series(1, 9) g, unnest('{0.0151,0.0153}'::float8[]) radius GROUP BY 1 ORDER BY 1;

-- Rows exactly one radius apart are neighbors: two categories, and steps of a tenth.
SELECT fact(dbscan_fit(ROW(g % 2 = 0), 1, '{"min_samples": 2}'), 'k') AS categories, fact(dbscan_fit(g / 10.0, 0.1, '{"min_samples": 2}'), 'k') AS tenths
FROM generate_series(1, 50) g;

-- A tight grid, a grid ten times as loose, and three strays. No one radius is needed for HDBSCAN.
CREATE TEMP TABLE grids AS
SELECT 'tight' AS part, ARRAY[i, j] AS v FROM generate_series(1, 12) i, generate_series(1, 12) j
UNION ALL SELECT 'loose', ARRAY[200 + 10 * i, 10 * j] FROM generate_series(1, 10) i, generate_series(1, 10) j
UNION ALL SELECT 'stray', ARRAY[1000 * i, -1000 * i] FROM generate_series(1, 3) i;
CREATE TEMP TABLE grid_models AS
SELECT 'hdbscan 10' AS fit, hdbscan_fit(v, 10) AS m FROM grids
UNION ALL SELECT 'hdbscan chosen', hdbscan_fit(v) FROM grids
UNION ALL SELECT 'dbscan 2', dbscan_fit(v, 2) FROM grids
UNION ALL SELECT 'dbscan chosen', dbscan_fit(v) FROM grids;
SELECT fit, part, cluster_assign(m, v) AS cluster, count(*) FROM grids, grid_models GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;
SELECT fit, fact(m, 'min_cluster_size') AS least, r(fact(m, 'radius'), 2) AS radius, model_info(m) #> '{options,min_samples}' AS min_samples,
       cluster_assign(m, ARRAY[5.5, 5.5]) AS inside, cluster_assign(m, ARRAY[0, 900]) AS far
FROM grid_models ORDER BY 1;

-- Repeats do not make each point a cluster: two grids are two clusters under any weights.
SELECT weights, fact(dbscan_fit(v, NULL, NULL, w), 'k') AS dbscan, fact(hdbscan_fit(v, NULL, NULL, w), 'k') AS hdbscan
FROM (SELECT ARRAY[100 * part + i, j] AS v, i, j FROM generate_series(0, 1) part, generate_series(1, 15) i, generate_series(1, 15) j) s,
     LATERAL (VALUES ('equal', 100), ('uneven', 1 + (7 * i + 13 * j) % 100)) w(weights, w) GROUP BY 1 ORDER BY 1;

-- All noise, one row, equal rows and two rows.
CREATE TEMP TABLE odd AS
SELECT name, x FROM (VALUES ('apart', '{1,20,40,80}'::int[]), ('one', '{7}'), ('equal', '{7,7,7,7,7,7}'), ('two', '{1,2}')) v(name, xs), unnest(xs) x;
SELECT name, fact(dbscan_fit(x, 1), 'k') AS dbscan, fact(dbscan_fit(x), 'k') AS chosen, fact(hdbscan_fit(x), 'k') AS hdbscan
FROM odd GROUP BY 1 ORDER BY 1;
SELECT cluster_assign(m, 1), cluster_distances(m, 1), (SELECT count(*) FROM cluster_centers(m)) AS centers,
       (SELECT count(*) FROM cluster_profile(m)) AS profile, (SELECT count(*) FROM cluster_explain(m, 1)) AS reasons
FROM (SELECT dbscan_fit(x, 1) AS m FROM odd WHERE name = 'apart') s;

-- On a sample, min_samples and the least size still count all rows. A disc of radius 5 holds 81 rows of the dense
-- grid and at most 9 of the sparse one, and each grid has 3,600 rows.
CREATE TEMP TABLE many AS
SELECT step, ARRAY[step * (1000 + i), step * j] AS v FROM generate_series(1, 60) i, generate_series(1, 60) j, unnest('{1,3}'::int[]) step;
SELECT step, mode() WITHIN GROUP (ORDER BY cluster_assign(m, v)) AS cluster, r(avg((cluster_assign(m, v) > 0)::int), 1) AS clustered
FROM many, (SELECT dbscan_fit(v, 5, '{"min_samples": 20, "landmarks": 2000}') AS m FROM many) s GROUP BY 1 ORDER BY 1;
SELECT n, fact(m, 'k') AS k, model_info(m) -> 'estimated' AS estimated, length(m) < 500 * 20 + 1000 AS small,
       (SELECT array_agg(size ORDER BY cluster) FROM cluster_centers(m)) AS sizes
FROM (SELECT n, hdbscan_fit(v, n, '{"landmarks": 500}') AS m FROM many, unnest('{2500,5000}'::int[]) n GROUP BY n) s ORDER BY n;
SELECT model_info(dbscan_fit(v, 1, '{"landmarks": 500}')) -> 'converged' AS converged FROM many;
-- Past the first sample, DBSCAN adds the rows that it lacks: 20,000 runs of 7 rows are 20,000 clusters.
SELECT fact(m, 'k') AS k, model_info(m) -> 'converged' AS converged, min(size), max(size),
       bool_and(r(center[1]) % 10 = 4) AS centered
FROM (SELECT dbscan_fit(10 * run + g, 2) AS m FROM generate_series(1, 20000) run, generate_series(1, 7) g) s,
     cluster_centers(m) GROUP BY 1, 2;
-- On the sample in a sketch, a row that stands for nine on average, and a few more at most, is no cluster of five.
SELECT (SELECT min(size) >= 20 FROM cluster_centers(hdbscan_fit(sketch, 5))) AS five_landmarks, fact(hdbscan_fit(sketch, 2500), 'k') AS k,
       fact(dbscan_fit(sketch, 0.5), 'k') AS k_within_half
FROM (SELECT feature_sketch(v, '{"rows": 800}') AS sketch FROM many) s;
SELECT model_info(dbscan_fit(sketch, 2)) -> 'estimated' AS estimated FROM (SELECT feature_sketch(v, '{"rows": 800}') AS sketch FROM many) s;

SELECT failure($$SELECT dbscan_fit(x, 0) FROM runs$$);
SELECT failure($$SELECT hdbscan_fit(x, 3, '{"neighbors": 5}') FROM runs$$);
SELECT failure($$SELECT anomaly_score(m, 1) FROM run_model$$);
SELECT failure($$SELECT dbscan_fit(g, 0.5, '{"min_samples": 1}') FROM generate_series(1, 70000) g$$);
