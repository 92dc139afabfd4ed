\pset format unaligned
-- Profiles agree with SQL's own aggregates, for numbers and categories, under a mixture too.
CREATE TEMP TABLE birds AS SELECT body_mass_g, bill_length_mm, sex FROM penguins WHERE body_mass_g IS NOT NULL;
CREATE TEMP TABLE models AS
SELECT unnest(ARRAY[kmeans_agg(b, 3, o), gmm_fit(b, 3, o), kmeans_agg(b, 3, o || '{"metric": "cosine"}')]) AS m
FROM birds b, CAST('{"missing": "mean"}' AS jsonb) o;
WITH cells AS (
  SELECT m, cluster_assign(m, b) AS cluster, feature, x
  FROM models, birds b, LATERAL (VALUES ('body_mass_g', body_mass_g::float8), ('bill_length_mm', bill_length_mm),
    ('sex=female', (sex IS NOT DISTINCT FROM 'female')::int), ('sex=male', (sex IS NOT DISTINCT FROM 'male')::int),
    ('sex=NULL', (sex IS NULL)::int)) v(feature, x))
SELECT count(*) AS cells, r(max(abs(p.mean - own.mean) + abs(p.stddev - own.stddev) + abs(overall_mean - total.mean)
                                + abs(z - (own.mean - total.mean) / total.stddev)), 8) AS worst
FROM (SELECT m, cluster, feature, avg(x) AS mean, stddev(x) FROM cells GROUP BY 1, 2, 3) own
JOIN (SELECT m, feature, avg(x) AS mean, stddev(x) FROM cells GROUP BY 1, 2) total USING (m, feature),
  cluster_profile(m) p WHERE (p.cluster, p.feature) = (own.cluster, own.feature);

-- Why (1, 4) is with (0, 0) and not (10, 2): 81 - 1 along the first feature, 4 - 16 along the second.
SELECT e.* FROM cluster_explain((SELECT kmeans_agg(v, 3) FROM (VALUES ('{0,0}'), ('{10,2}'), ('{50,50}')) t(v)), ARRAY[1, 4]) e;
-- In a mixture the contributions and the weights make up the log odds.
SELECT r(max(abs((SELECT sum(contribution) FROM cluster_explain(m, b)) - abs(ln(p[1] / p[2]))
                 + sign(p[1] - p[2]) * (SELECT sum(ln(weight) * (3 - 2 * cluster)) FROM gmm_components(m)))), 6) AS worst
FROM (SELECT gmm_fit(b, 2) AS m FROM birds b) s, birds b, cluster_probabilities(m, b) p WHERE least(p[1], p[2]) > 1e-9;

-- Percentiles are exact for few rows: distances 0, 1, 1, 5, 5.
SELECT x, anomaly_score(m, x), anomaly_percentile(m, x)
FROM (SELECT kmeans_agg(x, 1) AS m FROM unnest('{-5,-1,0,1,5}'::int[]) x) s, unnest('{0,1,3,5,6}'::int[]) x;

-- About 1% of fresh rows pass 0.99.
SELECT setseed(0.5);
CREATE TEMP TABLE readings AS
SELECT g <= 50000 AS trains, ARRAY[8 * (g % 3) + normal(), 3 * normal()] AS v FROM generate_series(1, 100000) g;
SELECT model_info(m) ->> 'method' AS method, avg((anomaly_percentile(m, v) > 0.99)::int) BETWEEN 0.007 AND 0.013 AS about_one_percent
FROM (SELECT unnest(ARRAY[kmeans_agg(v, 3), gmm_fit(v, 3), gmm_fit(v)]) AS m FROM readings WHERE trains) s, readings
WHERE NOT trains GROUP BY m ORDER BY 1;

-- Three equal glitches do not make a fourth look normal, whether or not they get a cluster.
SELECT bool_and(anomaly_percentile(m, ARRAY[far, far]) > 0.99) AS flagged, count(*) AS models
FROM (SELECT far, unnest(ARRAY[kmeans_agg(v), kmeans_agg(v, 2), kmeans_agg(v, 5), gmm_fit(v), gmm_fit(v, 1), gmm_fit(v, 2), gmm_fit(v, 4)]) AS m
      FROM (SELECT far, CASE WHEN g <= 3 THEN ARRAY[far, far] ELSE ARRAY[normal(), normal()] END AS v
            FROM unnest('{8,50,1e6}'::float8[]) far, generate_series(1, 503) g) t GROUP BY far) s;

-- Silhouette: (9/11 + 7/9) / 2, with labels of any type. With duplicates: a = 1, b = 11 and a = 2, b = 9, and a lone row scores 0.
SELECT r(silhouette_agg(x, label), 6) AS silhouette, r(silhouette_agg(ROW(x), label::text), 6) AS scaled, silhouette_agg(x, 1) AS one_label
FROM (VALUES (0, 1), (2, 1), (10, 2), (12, 2), (NULL, 1), (5, NULL)) t(x, label);
SELECT r(silhouette_agg(x, label), 6) AS silhouette, round((2 * 10 / 11.0 + 7 / 9.0) / 4, 6) AS expected
FROM (VALUES (0, 'a'), (0, 'a'), (2, 'a'), (11, 'b')) t(x, label);
-- Past 10,000 rows it is a sample's. For two unit intervals 100 apart it is 1 - (1/3) / 100.
SELECT r(silhouette_agg(100 * (g % 2) + random(), g % 2), 3) AS sampled FROM generate_series(1, 50000) g;

-- Adjusted Rand: 1 pair agrees, 2 and 1 pairs within, 6 in all, so (1 - 1/3) / (3/2 - 1/3) = 4/7.
SELECT r(adjusted_rand_agg(a, b), 6) AS index, adjusted_rand_agg(a, -a::bigint) AS renamed, adjusted_rand_agg(a, b) FILTER (WHERE false) AS empty
FROM (VALUES (0, 'x'), (0, 'x'), (1, 'y'), (1, 'z'), (NULL, 'x')) t(a, b);
SELECT r(adjusted_rand_agg(g % 2, g / 2 % 2), 3) AS unrelated, adjusted_rand_agg(g, md5(g::text)) AS all_apart FROM generate_series(1, 100000) g;
