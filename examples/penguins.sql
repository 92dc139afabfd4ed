-- A tour on the Palmer penguins. scripts/demo runs it from the top of the checkout.
\set ECHO all
CREATE EXTENSION pg_unsupervised;

CREATE TABLE penguins (species text, island text, bill_length_mm numeric, bill_depth_mm numeric,
                       flipper_length_mm int, body_mass_g int, sex text, year int);
\copy penguins FROM 'examples/data/penguins.csv' WITH (FORMAT csv, HEADER, NULL 'NA')
SELECT * FROM penguins LIMIT 5;

-- Fit on whole rows, hiding the species. Numbers are scaled, text becomes categories, and NULLs are filled in.
CREATE TABLE models AS
SELECT kmeans_agg(p, 3, '{"exclude": ["species", "sex", "year"]}') AS kmeans,
       gmm_fit(p, 3, '{"exclude": ["species", "sex", "year"]}') AS mixture,
       pca_fit(p, 2, '{"exclude": ["species", "sex", "year", "island"]}') AS pca
FROM penguins p;

-- k-means: how do the clusters line up with the species?
SELECT cluster_assign(kmeans, p) AS cluster, species, count(*)
FROM penguins p, models GROUP BY 1, 2 ORDER BY 1, 2;

-- What sets each cluster apart?
SELECT cluster, feature, round(mean::numeric, 2) AS mean, round(overall_mean::numeric, 2) AS overall_mean,
       round(z::numeric, 2) AS z
FROM models, cluster_profile(kmeans) WHERE abs(z) > 0.9 ORDER BY cluster, abs(z) DESC;

-- A mixture lets clusters be long and tilted. An adjusted Rand index of 1 would match the species exactly.
SELECT round(adjusted_rand_agg(species, cluster_assign(kmeans, p))::numeric, 3) AS kmeans,
       round(adjusted_rand_agg(species, cluster_assign(mixture, p))::numeric, 3) AS mixture
FROM penguins p, models;

-- It also gives probabilities. These are the birds that it is least sure of.
SELECT species, island, bill_length_mm, body_mass_g, probabilities::numeric(3, 2)[]
FROM penguins p, models, cluster_probabilities(mixture, p) probabilities
ORDER BY (SELECT max(share) FROM unnest(probabilities) share) LIMIT 3;

-- PCA: two components keep most of the variance of the four measurements.
SELECT component, round(cumulative_ratio::numeric, 3) AS variance_kept, loadings::numeric(3, 2)[]
FROM models, pca_components(pca);

-- Anomalies: the birds that fit the mixture worst.
SELECT p.*, round(anomaly_percentile(mixture, p)::numeric, 3) AS percentile
FROM penguins p, models ORDER BY anomaly_score(mixture, p) DESC NULLS LAST LIMIT 3;

-- Plots are SVG text.
\! mkdir -p build/demo
SELECT scatter_plot(xy[1], xy[2], 'cluster ' || cluster_assign(mixture, p))
FROM penguins p, models, pca_project(pca, p) xy
\g (format=unaligned tuples_only) build/demo/penguins.svg
SELECT model_plot(kmeans, 'profile') FROM models
\g (format=unaligned tuples_only) build/demo/profile.svg
SELECT model_plot(gmm_fit(ARRAY[bill_length_mm, bill_depth_mm, flipper_length_mm]), 'elbow') FROM penguins
\g (format=unaligned tuples_only) build/demo/elbow.svg
SELECT model_plot(pca_fit(p), 'scree') FROM penguins p
\g (format=unaligned tuples_only) build/demo/scree.svg
