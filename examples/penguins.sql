-- A tour on the Palmer penguins. scripts/demo runs it from the top of the source.
\set ECHO all
CREATE EXTENSION pg_unsupervised;

\i examples/data/penguins.sql
SELECT * FROM penguins LIMIT 5;

-- Fit on whole rows, hiding the species. Numbers are scaled, text becomes categories, and NULLs are predicted.
CREATE TABLE models AS
SELECT kmeans_agg(p, 3, '{"exclude": ["species", "sex", "year"]}') AS kmeans,
       gmm_fit(p, 3, '{"exclude": ["species", "sex", "year"]}') AS mixture,
       pca_fit(p, 2, '{"exclude": ["species", "sex", "year", "island"]}') AS pca
FROM penguins p;

-- k-means: how do the clusters line up with the species?
SELECT cluster_assign((SELECT kmeans FROM models), p) AS cluster, species, count(*)
FROM penguins p GROUP BY 1, 2 ORDER BY 1, 2;

-- What sets each cluster apart?
SELECT cluster, feature, round(mean::numeric, 2) AS mean, round(overall_mean::numeric, 2) AS overall_mean,
       round(z::numeric, 2) AS z
FROM models, cluster_profile(kmeans) WHERE abs(z) > 0.9 ORDER BY cluster, abs(z) DESC;

-- A rule for each cluster, ready for a WHERE clause. Precision and recall say how well it picks the cluster's rows.
SELECT label AS cluster, rule, round(precision::numeric, 2) AS precision, round(recall::numeric, 2) AS recall
FROM unnest((SELECT rules_agg(p, cluster_assign((SELECT kmeans FROM models), p),
                              '{"exclude": ["species", "sex", "year"], "conditions": 2}') FROM penguins p));

-- A mixture lets clusters be long and tilted. An adjusted Rand index of 1 would match the species exactly.
SELECT round(adjusted_rand_agg(species, cluster_assign((SELECT kmeans FROM models), p))::numeric, 3) AS kmeans,
       round(adjusted_rand_agg(species, cluster_assign((SELECT mixture FROM models), p))::numeric, 3) AS mixture
FROM penguins p;

-- It also gives probabilities. These are the birds that it is least sure of.
SELECT species, island, bill_length_mm, body_mass_g, probabilities::numeric(3, 2)[]
FROM penguins p, cluster_probabilities((SELECT mixture FROM models), p) probabilities
ORDER BY (SELECT max(share) FROM unnest(probabilities) share) LIMIT 3;

-- PCA: two components keep most of the variance of the four measurements.
SELECT component, round(cumulative_ratio::numeric, 3) AS variance_kept, loadings::numeric(3, 2)[]
FROM models, pca_components(pca);

-- Anomalies: the birds that fit the mixture worst.
SELECT p.*, round(anomaly_percentile((SELECT mixture FROM models), p)::numeric, 3) AS percentile
FROM penguins p ORDER BY anomaly_score((SELECT mixture FROM models), p) DESC NULLS LAST LIMIT 3;

-- Plots are SVG text.
\! mkdir -p build/demo
SELECT scatter_plot(xy[1], xy[2], 'cluster ' || cluster_assign((SELECT mixture FROM models), p),
                    '{"title": "Three clusters of penguins", "x_label": "component 1", "y_label": "component 2"}')
FROM penguins p, pca_project((SELECT pca FROM models), p) xy
\g (format=unaligned tuples_only=on) build/demo/penguins.svg
SELECT model_plot(kmeans, 'profile') FROM models
\g (format=unaligned tuples_only=on) build/demo/profile.svg
SELECT model_plot(pca, 'loadings') FROM models
\g (format=unaligned tuples_only=on) build/demo/loadings.svg
SELECT model_plot(gmm_fit(ARRAY[bill_length_mm, bill_depth_mm, flipper_length_mm]), 'elbow') FROM penguins
\g (format=unaligned tuples_only=on) build/demo/elbow.svg
SELECT model_plot(pca_fit(p), 'scree') FROM penguins p
\g (format=unaligned tuples_only=on) build/demo/scree.svg
