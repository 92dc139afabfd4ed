\pset format unaligned
SELECT setseed(0.3);

-- 60 topics in 256 dimensions, of equal sizes and of very unequal ones.
CREATE TEMP TABLE topics AS SELECT topic, array_agg(normal()) AS center FROM generate_series(1, 60) topic, generate_series(1, 256) GROUP BY 1;
CREATE TEMP TABLE documents AS
SELECT topic, copy, ARRAY(SELECT x + random() - 0.5 FROM unnest(center) x)::real[] AS v
FROM topics, generate_series(1, greatest(1200 / topic, 20)) copy;
SELECT fact(kmeans_agg(v, NULL, '{"metric": "cosine"}') FILTER (WHERE copy <= 20), 'k') AS equal, fact(kmeans_agg(v), 'k') AS unequal FROM documents;

-- Few rows or many, the choice is the number of blobs, and without blobs it stays small.
SELECT rows, fact(kmeans_agg(10 * (g % 3) + normal()), 'k') AS three_on_a_line,
       fact(kmeans_agg(ARRAY[10 * (g % 2) + normal(), 10 * (g / 2 % 2) + normal()]), 'k') AS four_in_a_square,
       fact(kmeans_agg(ARRAY[normal(), normal()]), 'k') < 12 AS small_for_one_blob
FROM unnest('{24,100,5000}'::int[]) rows, generate_series(1, rows) g GROUP BY rows ORDER BY rows;

-- Repeated values, a lower bound of 1, and too few rows for two clusters.
SELECT fact(kmeans_agg(7 * (g % 3)), 'k') AS three_values, fact(kmeans_agg(normal(), NULL, '{"k_min": 1}'), 'k') AS one_blob,
       fact(kmeans_agg(1), 'k') AS one_value FROM generate_series(1, 600) g;

-- The curve falls, the chosen k has the lowest score, and the model is the one that naming that k gives.
CREATE TEMP TABLE blobs AS SELECT ARRAY[20 * (g % 7) + normal(), normal()] AS v FROM generate_series(1, 40000) g;
SELECT (SELECT count(*) FROM cluster_k_scores(m)) AS tried, (SELECT k FROM cluster_k_scores(m) ORDER BY score LIMIT 1) AS best,
       (SELECT bool_and(falls) FROM (SELECT loss < lag(loss) OVER (ORDER BY k) AS falls FROM cluster_k_scores(m) WHERE k <= 30) c) AS falls,
       (SELECT loss FROM cluster_k_scores(m) WHERE chosen) = fact(named, 'sse') AS same_as_named
FROM (SELECT kmeans_agg(v) AS m, kmeans_agg(v, 7) AS named FROM blobs) s;
