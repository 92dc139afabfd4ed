\pset format unaligned
-- Three rings around one center, which k-means cannot tell apart.
CREATE TEMP TABLE rings AS
SELECT ring, ARRAY[ring * cosd(6.0 * g / ring), ring * sind(6.0 * g / ring)] AS v
FROM generate_series(1, 3) ring, generate_series(1, 60 * ring) g;
CREATE TEMP TABLE ring_models AS
SELECT 'given' AS fit, spectral_fit(v, 3) AS m FROM rings
UNION ALL SELECT 'chosen', spectral_fit(v) FROM rings
UNION ALL SELECT 'sampled', spectral_fit(v, 3, '{"landmarks": 300}') FROM rings;
SELECT fit, ring, cluster_assign(m, v) AS cluster, count(*) FROM rings, ring_models GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;
SELECT fit, model_info(m) -> 'estimated' AS estimated, (SELECT k FROM cluster_k_scores(m) WHERE chosen) AS chosen,
       cluster_assign(m, ARRAY[0, 0]) AS middle, cluster_assign(m, ARRAY[0.1, 2.2]) AS between, cluster_assign(m, ARRAY[1e6, 0]) AS far
FROM ring_models ORDER BY 1;
SELECT model_info(m) - 'features' AS info FROM ring_models WHERE fit = 'given';

-- A connected graph is cut where it is narrow: two squares and a thin bar between them.
CREATE TEMP TABLE dumbbell AS
SELECT side, ARRAY[side * (5 + i), j] AS v FROM generate_series(1, 50) i, generate_series(-20, 20) j, unnest('{-1,1}'::int[]) side
UNION ALL SELECT 0, ARRAY[i, j] FROM generate_series(-5, 5) i, generate_series(-1, 1) j;
SELECT r(adjusted_rand_agg(side, cluster_assign(m, v))) AS agreement
FROM dumbbell, (SELECT spectral_fit(v, 2) AS m FROM dumbbell) s WHERE side <> 0;

-- With more parts than clusters, the widest gap is cut.
CREATE TEMP TABLE parts AS SELECT start, start + g AS x FROM unnest('{0,100,5000}'::int[]) start, generate_series(1, 40) g;
SELECT start, cluster_assign(m, x) AS cluster, count(*) FROM parts, (SELECT spectral_fit(x, 2) AS m FROM parts) s GROUP BY 1, 2 ORDER BY 1, 2;

-- Tiny groups, and fewer distinct rows than clusters.
SELECT xs, n, (SELECT array_agg(cluster_assign(m, x)) FROM unnest(xs) x) AS clusters
FROM (SELECT xs, n, spectral_fit(x, n) AS m
      FROM (VALUES ('{7}'::int[], 2), ('{7,7,7}', NULL), ('{1,1,9}', 5), ('{1,2,9}', 1), ('{1,2,9}', 2), ('{1,2,3,4,20,21,22}', NULL)) v(xs, n),
        unnest(xs) x GROUP BY xs, n) s ORDER BY xs, n;

-- Under the cosine metric, multiples of a vector are one point.
SELECT size, r(center) AS center
FROM cluster_centers((SELECT spectral_fit(CASE WHEN g < 3 THEN ARRAY[2 ^ g, 0] ELSE ARRAY[0, 2 ^ g] END, 4, '{"metric": "cosine"}')
                      FROM generate_series(1, 5) g));

SELECT failure($$SELECT spectral_fit(v, 2, '{"neighbors": 0}') FROM rings$$);

-- The widest gap is cut first, though it is the narrower one beside the spacing of its rows.
SELECT array_agg(cluster_assign(m, x) ORDER BY x) AS clusters
FROM (SELECT spectral_fit(start + step * g, 2) AS m FROM (VALUES (0, 0.01), (10, 0.01), (40, 1)) v(start, step), generate_series(1, 40) g) s,
     unnest('{0,10,50}'::int[]) x;
