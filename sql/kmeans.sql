\pset format unaligned
-- Fewer distinct rows than clusters.
SELECT grp, fact(m, 'k') AS k, r(fact(m, 'sse')) AS sse
FROM (SELECT grp, kmeans_agg(ARRAY[g], 5) AS m
      FROM (VALUES (1, 2), (2, 20)) v(grp, n), generate_series(1, n) g GROUP BY grp) s ORDER BY grp;
SELECT cluster, size, center FROM cluster_centers((SELECT kmeans_agg(ARRAY[7 * (g % 3)], 5) FROM generate_series(1, 60) g));

-- Unusable rows, first or last.
CREATE TEMP TABLE dirty AS
SELECT v::float8[], i FROM unnest(ARRAY['{0,0}', '{0,2}', '{10,0}', '{10,2}', NULL, '{5,NULL}', '{NaN,1}', '{Infinity,1}'])
  WITH ORDINALITY t(v, i);
SELECT center, fact(m, 'sse') AS sse, fact(m, 'rows') AS rows, fact(m, 'rows_skipped') AS skipped, m = reversed AS same
FROM (SELECT kmeans_agg(v, 2 ORDER BY i) AS m, kmeans_agg(v, 2 ORDER BY i DESC) AS reversed FROM dirty) s, cluster_centers(m);
SELECT v, cluster_assign(m, v), distance_to_center(m, v), r(cluster_distances(m, v))
FROM dirty, (SELECT kmeans_agg(v, 2) AS m FROM dirty WHERE i <= 4) s ORDER BY i;

-- No rows, or only NULLs.
SELECT kmeans_agg(v, 2) IS NULL AS kmeans, gmm_fit(v, 2) IS NULL AS gmm, pca_fit(v, 1) IS NULL AS pca FROM dirty WHERE false;
SELECT kmeans_agg(v, 2) IS NULL AS kmeans, gmm_fit(v, 2) IS NULL AS gmm, pca_fit(v, 1) IS NULL AS pca FROM dirty WHERE i > 4;
SELECT cluster_assign(NULL, ARRAY[1]) IS NULL AS no_model;

-- A center that gets no rows restarts where the error is highest, and keeps its number.
SELECT cluster, center, fact(m, 'sse') AS sse
FROM (SELECT kmeans_agg(ARRAY[x], NULL, '{"init": [[1000], [1001], [5000]]}') AS m FROM unnest('{1000,1001,1010,1011}'::int[]) x) s,
  cluster_centers(m);

-- A large common offset.
CREATE TEMP TABLE offsets AS SELECT x, ARRAY[1.7e12 + x] AS v FROM unnest('{0,1,2,100,101,102}'::int[]) x;
SELECT center[1] - 1.7e12 AS center, fact(m, 'sse') AS sse,
       (SELECT array_agg(x ORDER BY x) FROM offsets WHERE cluster_assign(m, v) = cluster) AS members
FROM (SELECT kmeans_agg(v, 2) AS m FROM offsets) s, cluster_centers(m);

-- Two groups too far apart for single precision, each with two clusters.
SELECT r(fact(kmeans_agg(ARRAY[far + x], 4), 'sse')) AS sse FROM offsets, unnest('{0,1e12}'::float8[]) far;

-- Equal shares are numbered by center, in any row order. The number of clusters is found.
CREATE TEMP TABLE steps AS SELECT g, ARRAY[100 * (g % 3) + (g / 3) % 10] AS v FROM generate_series(0, 299) g;
SELECT cluster, r(center), r(fact(m, 'sse')) AS sse, m = shuffled AS same, fact(chosen, 'k') AS chosen_k
FROM (SELECT kmeans_agg(v, 3) AS m, kmeans_agg(v, 3 ORDER BY md5(g::text)) AS shuffled, kmeans_agg(v) AS chosen FROM steps) s,
  cluster_centers(m);

-- Lloyd's algorithm alone gets stuck at 25.
SELECT sse, count(*) AS seeds
FROM (SELECT fact(kmeans_agg(ARRAY[x, y], 2, jsonb_build_object('seed', seed)), 'sse') AS sse
      FROM (VALUES (0, 0), (0, 4), (5, 0), (5, 4)) v(x, y), generate_series(1, 100) seed GROUP BY seed) s GROUP BY sse;

-- Heavy duplicates.
SELECT k, r(fact(kmeans_agg(ARRAY[100 * (g % 2) + 2 * ((g / 2) % 2)], k), 'sse')) AS sse
FROM generate_series(0, 99999) g, unnest('{1,2,4}'::int[]) k GROUP BY k ORDER BY k;

-- Five remote rows among 200,000 get their own cluster, with k given or chosen.
SELECT setseed(0.5);
CREATE TEMP TABLE remote AS
SELECT ARRAY[100 * (g % 2) + normal(), normal()] AS v FROM generate_series(1, 200000) g
UNION ALL SELECT ARRAY[5000 + g, 5000] FROM generate_series(1, 5) g;
SELECT ARRAY(SELECT size FROM cluster_centers(given)) AS given, ARRAY(SELECT size FROM cluster_centers(chosen)) AS chosen,
       ARRAY(SELECT size FROM cluster_centers(mixture)) AS mixture
FROM (SELECT kmeans_agg(v, 3) AS given, kmeans_agg(v) AS chosen, gmm_fit(v, 3) AS mixture FROM remote) s;

-- Weights are frequencies; rows and sizes count rows.
SELECT size, r(share), r(center), r(fact(m, 'sse')) AS sse, fact(m, 'rows') AS rows, fact(m, 'rows_skipped') AS skipped
FROM (SELECT kmeans_agg(x, 2, NULL, w) AS m FROM (VALUES (0, 3), (4, 1), (100, 1), (50, 0), (60, NULL)) v(x, w)) s, cluster_centers(m);

-- A row halfway between two centers goes to the smaller center, whatever its number.
SELECT cluster_assign(m, 5) AS cluster, (SELECT center FROM cluster_centers(m) WHERE cluster = cluster_assign(m, 5))
FROM (SELECT kmeans_agg(x, 2) AS m FROM unnest('{0,10,10}'::int[]) x) s;

-- Cosine: each row counts by its direction alone, and a zero vector has none.
SELECT r(center), fact(m, 'rows_skipped') AS skipped, r(distance_to_center(m, '{3,0}')) AS distance, cluster_assign(m, '{0,0}') AS zero
FROM (SELECT kmeans_agg(v, 1, '{"metric": "cosine"}') AS m FROM (VALUES (ARRAY[500, 0]), (ARRAY[0, 2]), (ARRAY[0, 0])) t(v)) s,
  cluster_centers(m);
SELECT fact(kmeans_agg(ARRAY[g, 3 * g], 4, '{"metric": "cosine"}'), 'k') AS one_direction FROM generate_series(1, 50) g;

-- Haversine across the date line: one degree is 6,371,008.8 m * pi / 180.
SELECT r(abs(center[1])) AS longitude, r(center[2]) AS latitude, r(distance_to_center(m, ARRAY[179, 0]), 1) AS meters
FROM (SELECT kmeans_agg(v, 1, '{"metric": "haversine"}') AS m FROM (VALUES (ARRAY[179, 0]), (ARRAY[-179, 0])) t(v)) s, cluster_centers(m);
SELECT r(center), r(distance_to_center(m, '{"lat": 0, "lon": 120}'), 1) AS meters
FROM (SELECT kmeans_agg(t, 1, '{"metric": "haversine"}') AS m FROM (VALUES (1, 120), (-1, 120)) t(lat, lon)) s, cluster_centers(m);

-- The elbow curve: 100 * (0, 1, 2) + 0..9 has SSE 2,002,475 with one cluster, 502,475 with two and 2,475 with three.
SELECT k, r(loss, 0) AS loss, chosen, model_info(m) ->> 'criterion' AS criterion
FROM (SELECT kmeans_agg(v, NULL, '{"k_min": 1, "k_max": 3}') AS m FROM steps) s, cluster_k_scores(m);

-- A refit from a model keeps the numbers although the shares have swapped, under either bytea_output.
CREATE TEMP TABLE earlier AS SELECT kmeans_agg(t, 2) AS model FROM (VALUES (0, 1), (1, 1), (2, 2), (100, 9)) t(a, b);
CREATE TEMP VIEW refit AS
SELECT cluster, size, r(center) FROM cluster_centers((
  SELECT kmeans_agg(t, NULL, (SELECT jsonb_build_object('init', model) FROM earlier))
  FROM (VALUES (1, 0), (8, 100), (9, 101), (10, 102)) t(b, a)));
TABLE refit;
SET bytea_output = escape;
TABLE refit;

-- A cluster that is added, or that has emptied, goes to the new rows. The others keep theirs.
SELECT init, array_agg(r(center[1]) ORDER BY cluster) AS centers
FROM (SELECT init, kmeans_agg(x, 3, jsonb_build_object('init', init)) AS m
      FROM unnest('{0,1,11,12,13,20,21}'::int[]) x, unnest(ARRAY['[[20], [0]]', '[[20], [1000], [0]]']::jsonb[]) init GROUP BY 1) s,
     cluster_centers(m) GROUP BY 1 ORDER BY 1;

-- Multiples of a row are one direction, not several that differ by rounding.
SELECT fact(kmeans_agg(v, NULL, cosine), 'k') AS chosen, fact(kmeans_agg(v, 5, cosine), 'k') AS of_five,
       fact(hdbscan_fit(v, NULL, cosine), 'k') AS hdbscan, fact(dbscan_fit(v, NULL, cosine), 'k') AS dbscan
FROM (SELECT CASE WHEN g % 2 = 0 THEN ARRAY[g, 3 * g] ELSE ARRAY[5 * g, g] END AS v FROM generate_series(1, 1000) g) s,
     CAST('{"metric": "cosine"}' AS jsonb) cosine;
