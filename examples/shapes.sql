-- Clusters of any shape, with noise: two interlocking half moons among scattered rows.
CREATE EXTENSION IF NOT EXISTS pg_unsupervised;
SELECT setseed(0.1);

CREATE TEMP TABLE moons AS
SELECT moon, ARRAY[moon + (1 - 2 * moon) * cos(angle) + 0.2 * random(),
                   0.5 * moon + (1 - 2 * moon) * sin(angle) + 0.2 * random()] AS xy
FROM (SELECT g % 2 AS moon, pi() * random() AS angle FROM generate_series(1, 2000) g) s;

-- k-means cuts straight across. Spectral clustering follows the shapes; an index of 1 is a perfect match.
WITH m AS (SELECT kmeans_agg(xy, 2) AS kmeans, spectral_fit(xy, 2) AS spectral FROM moons)
SELECT round(adjusted_rand_agg(moon, cluster_assign(kmeans, xy))::numeric, 2) AS kmeans,
       round(adjusted_rand_agg(moon, cluster_assign(spectral, xy))::numeric, 2) AS spectral
FROM moons, m;

-- The density methods find the number of clusters, and leave scattered rows in cluster 0.
INSERT INTO moons SELECT NULL, ARRAY[6 * random() - 2.5, 5 * random() - 2] FROM generate_series(1, 100);
CREATE TEMP TABLE density_models AS
SELECT hdbscan_fit(xy, 20) AS hdbscan,  -- clusters of at least 20 rows
       dbscan_fit(xy, 0.08) AS dbscan   -- rows with 5 rows within 0.08, and their neighbors
FROM moons;

SELECT moon, cluster_assign(hdbscan, xy) AS hdbscan, cluster_assign(dbscan, xy) AS dbscan, count(*)
FROM moons, density_models GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;

-- The models score new rows.
SELECT xy, cluster_assign(hdbscan, xy)
FROM density_models, (VALUES (ARRAY[0.1, 1.1]), (ARRAY[1.1, -0.4]), (ARRAY[9.0, 9.0])) new_rows(xy);
