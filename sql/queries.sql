\pset format unaligned
CREATE TEMP TABLE t AS SELECT g, g % 2 AS side, ARRAY[g, g % 3]::float8[] AS v FROM generate_series(1, 12) g;

-- ROLLUP and FILTER give what separate queries give.
SELECT side, m = (SELECT kmeans_agg(v, 2) FROM t WHERE g > 2 AND (s.side IS NULL OR side = s.side)) AS same
FROM (SELECT side, kmeans_agg(v, 2) FILTER (WHERE g > 2) AS m FROM t GROUP BY ROLLUP (side)) s ORDER BY side;

-- Windows: one model for each partition, or, with one notice, one for each row.
SELECT bool_and(m = (SELECT gmm_fit(v, 2) FROM t WHERE side = s.side)) AS same
FROM (SELECT side, gmm_fit(v, 2) OVER (PARTITION BY side) AS m FROM t) s;
SELECT bool_and(growing = (SELECT kmeans_agg(v, 2) FROM t WHERE g <= s.g)) AS growing,
       bool_and(moving = (SELECT kmeans_agg(v, 2) FROM t WHERE g BETWEEN s.g - 3 AND s.g)) AS moving,
       bool_and(r((SELECT variance FROM pca_components(streamed))) IS NOT DISTINCT FROM r(nullif(spread, 0))) AS streamed
FROM (SELECT g, kmeans_agg(v, 2) OVER w AS growing, kmeans_agg(v, 2) OVER (w ROWS 3 PRECEDING) AS moving,
             pca_fit(g) OVER w AS streamed, variance(g) OVER w AS spread FROM t WINDOW w AS (ORDER BY g)) s;

-- n and options may differ between groups, and between runs of a subquery.
SELECT side, fact(kmeans_agg(v, side + 2), 'k') AS k FROM t GROUP BY side ORDER BY side;
SELECT n, (SELECT fact(kmeans_agg(v, n), 'k') FROM t) AS k FROM generate_series(1, 3) n;

-- One notice for all groups and aggregates of a query.
SELECT count(a) + count(b) AS models
FROM (SELECT kmeans_agg(ARRAY[nullif(g % 3, 0)], 1) AS a, pca_fit(ARRAY[nullif(g % 3, 0)]) AS b FROM t GROUP BY side) s;

-- Each row is scored by its own model: stored inline, compressed or out of line, in a join and in a changing variable.
CREATE TEMP TABLE per_group AS
SELECT grp, kmeans_agg(array_fill(grp + 1000 * g, ARRAY[width]), 2) AS m, width
FROM generate_series(1, 90) grp, generate_series(0, 1) g, LATERAL (SELECT (ARRAY[1, 100, 16000])[grp % 3 + 1]) w(width) GROUP BY grp, width;
SELECT count(*) AS rows, max(distance_to_center(m, array_fill(grp, ARRAY[width]))) AS worst
FROM (SELECT 1 + g * 37 % 90 AS grp FROM generate_series(1, 900) g OFFSET 0) r JOIN per_group USING (grp);
DO $$
DECLARE
  model bytea;
BEGIN
  FOR i IN 1..300 LOOP
    SELECT kmeans_agg(i / 100, 1) INTO model;
    ASSERT distance_to_center(model, 0) = i / 100;
  END LOOP;
END $$;

-- Scoring runs in parallel, and can be indexed.
CREATE TABLE scored AS SELECT ARRAY[g % 2 * 100 + g % 3] AS v FROM generate_series(1, 3000) g;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT kmeans_agg(v, 2) AS model FROM scored \gset
EXPLAIN (COSTS OFF) SELECT sum(cluster_assign(:'model', v)) FROM scored;
SELECT sum(cluster_assign(:'model', v)) FROM scored;
RESET ALL;
CREATE INDEX ON scored (cluster_assign(:'model', v));
SET enable_seqscan = off;
SELECT count(*) FROM scored WHERE cluster_assign(:'model', v) = 2;
DROP TABLE scored;

BEGIN READ ONLY;
SELECT fact(kmeans_agg(v, 2), 'rows') AS rows FROM t;
COMMIT;
