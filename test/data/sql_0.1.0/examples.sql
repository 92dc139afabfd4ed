-- From examples/anomalies.sql
-- Anomalies per device: one mixture for each of 2,000 devices, and one cutoff for all of them.

CREATE TABLE readings (device int, volts float8, amps float8);
SELECT setseed(0.1);
-- Each device has a voltage of its own, and idles half the time.
INSERT INTO readings
SELECT device, 210 + device % 30 + random() + random() + random(), 8 * (g % 2) + random() + random()
FROM generate_series(1, 2000) device, generate_series(1, 100) g;

CREATE TABLE device_models (device int PRIMARY KEY, model bytea NOT NULL);
INSERT INTO device_models SELECT device, gmm_fit(ARRAY[volts, amps]) FROM readings GROUP BY device;

-- 238.5 V is ordinary for device 27 and not for device 3. Half load is ordinary for none.
SELECT device, volts, amps, anomaly_percentile(model, ARRAY[volts, amps]) > 0.99 AS unusual
FROM (VALUES (27, 238.5, 9), (3, 238.5, 9), (3, 214.5, 1), (3, 214.5, 5)) latest(device, volts, amps)
JOIN device_models USING (device) ORDER BY device DESC, volts DESC, amps;

-- From examples/curved.sql
-- Curved data: a sheet rolled up in three dimensions, and flattened again.
CREATE EXTENSION IF NOT EXISTS pg_unsupervised;
SELECT setseed(0.1);

CREATE TEMP TABLE roll AS
SELECT id, turn, ARRAY[turn * cos(turn), 21 * random(), turn * sin(turn)] AS xyz
FROM (SELECT id, pi() * (1.5 + 3 * random()) AS turn FROM generate_series(1, 3000) id) s;

CREATE TEMP TABLE roll_models AS
SELECT pca_fit(xyz, 2) AS pca, isomap_fit(xyz, 2) AS isomap, lle_fit(xyz, 2) AS lle
FROM roll WHERE id <= 2500;

-- How well does the first coordinate follow the sheet, on rows that the fits never saw?
SELECT round(abs(corr(turn, (pca_project(pca, xyz))[1]))::numeric, 2) AS pca,
       round(abs(corr(turn, (isomap_project(isomap, xyz))[1]))::numeric, 2) AS isomap,
       round(abs(corr(turn, (lle_project(lle, xyz))[1]))::numeric, 2) AS lle
FROM roll, roll_models WHERE id > 2500;

-- Isomap keeps distances along the sheet, which is about 89 long and 21 wide.
SELECT round(max(flat[1]) - min(flat[1])) AS length, round(max(flat[2]) - min(flat[2])) AS width
FROM roll, roll_models, isomap_project(isomap, xyz) flat;

-- From examples/penguins.sql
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

-- From examples/rollups.sql
-- Daily rollups: sketch each day once, then cluster any range of days without reading its rows again.

CREATE TABLE visits AS
SELECT day::date,
       (ARRAY['phone', 'laptop', 'laptop'])[kind] AS device,
       (ARRAY[40, 200, 900])[kind] * (0.8 + 0.4 * random()) AS seconds,
       (ARRAY[1, 12, 4])[kind] + floor(3 * random()) AS pages
FROM generate_series(date '2026-01-01', date '2026-01-31', '1 day') day,
     generate_series(1, 4000) i,
     width_bucket(i % 10, ARRAY[0, 6, 9]) kind;

CREATE TABLE daily_sketches (day date PRIMARY KEY, sketch bytea NOT NULL);

-- A nightly job would add "WHERE day = current_date - 1".
INSERT INTO daily_sketches
SELECT day, feature_sketch(v, '{"exclude": ["day"], "rows": 1000}') FROM visits v GROUP BY day;

-- Late rows are merged into their day's sketch.
CREATE TABLE late_visits AS SELECT * FROM visits WHERE day = '2026-01-31' LIMIT 50;

INSERT INTO daily_sketches AS d
SELECT day, feature_sketch(v, '{"exclude": ["day"], "rows": 1000}') FROM late_visits v GROUP BY day
ON CONFLICT (day) DO UPDATE
SET sketch = (SELECT feature_sketch(s) FROM (VALUES (d.sketch), (excluded.sketch)) two(s));

-- The last two weeks' kinds of visit, from the samples. Sizes estimate all rows.
WITH m AS (SELECT kmeans_agg(sketch, 3) AS model FROM daily_sketches WHERE day > '2026-01-17')
SELECT cluster, size, feature, round(mean::numeric, 1) AS mean
FROM m, cluster_centers(model) JOIN cluster_profile(model) USING (cluster)
ORDER BY cluster, feature;

-- Counts, means and principal components are exact.
SELECT info -> 'rows' AS rows, info -> 'features' AS features, info -> 'means' AS means
FROM model_info((SELECT feature_sketch(sketch) FROM daily_sketches)) info;

SELECT component, round(variance_ratio::numeric, 3) AS variance_ratio
FROM pca_components((SELECT pca_fit(sketch, 2) FROM daily_sketches));

-- From examples/segments.sql
-- Customer segments: a stored model, a dashboard view, a trigger for new rows, and a nightly refit that keeps the labels.

CREATE TABLE customers (id serial PRIMARY KEY, age int, income numeric, plan text, segment int);
INSERT INTO customers (age, income, plan)
SELECT typical_age + g % 9, typical_income + g * 37 % 9000, plan
FROM (VALUES (22, 20000, 'free', 500), (40, 90000, 'family', 300), (68, 40000, 'basic', 200)) kinds(typical_age, typical_income, plan, people),
  generate_series(1, people) g;

-- No rows give a NULL model. NOT NULL turns that into an error, and the last model stays.
CREATE TABLE segments (model bytea NOT NULL);
INSERT INTO segments SELECT kmeans_agg(c, 3, '{"columns": ["age", "income", "plan"]}') FROM customers c;

CREATE VIEW segment_dashboard AS
SELECT cluster AS segment, size,
       (SELECT string_agg(feature || CASE WHEN z > 0 THEN ' high' ELSE ' low' END, ', ' ORDER BY abs(z) DESC, feature)
        FROM cluster_profile(model) p WHERE p.cluster = c.cluster AND abs(z) > 0.8) AS stands_out_by
FROM segments, cluster_centers(model) c;
TABLE segment_dashboard;

-- A generated column cannot look a model up, so a trigger labels the rows.
CREATE FUNCTION set_segment() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.segment := cluster_assign((SELECT model FROM segments), NEW);
  RETURN NEW;
END $$;
CREATE TRIGGER set_segment BEFORE INSERT OR UPDATE OF age, income, plan ON customers FOR EACH ROW EXECUTE FUNCTION set_segment();

-- Starting from the last model, each segment keeps its number however the sizes change.
CREATE PROCEDURE refit_segments() LANGUAGE sql AS $$
  UPDATE segments SET model = (
    SELECT kmeans_agg(c, NULL, (SELECT jsonb_build_object('init', model, 'columns', ARRAY['age', 'income', 'plan']) FROM segments))
    FROM customers c);
  UPDATE customers c SET segment = cluster_assign(model, c) FROM segments WHERE segment IS DISTINCT FROM cluster_assign(model, c);
$$;

INSERT INTO customers (age, income, plan) SELECT 70 + g % 9, 42000 + g, 'basic' FROM generate_series(1, 600) g;
CALL refit_segments();
SELECT segment, plan, count(*) FROM customers GROUP BY 1, 2 ORDER BY 1;

-- From examples/shapes.sql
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

-- From examples/signals.sql
-- Hidden causes: factor analysis of a survey, and ICA of two microphones.

SELECT setseed(0.1);
CREATE TABLE survey AS
SELECT verbal + random() AS reading, verbal + random() AS writing, verbal + random() AS vocabulary,
       numeric + random() AS algebra, numeric + random() AS geometry, numeric + random() AS logic
FROM (SELECT 2 * random() AS verbal, 3 * random() AS numeric FROM generate_series(1, 2000) OFFSET 0) abilities;

-- The number of factors is chosen, and each is rotated to load on few questions.
SELECT component AS factor, string_agg(question, ', ' ORDER BY question) AS questions
FROM (SELECT factor_fit(s) AS model FROM survey s) fit, factor_components(model),
  ROWS FROM (unnest(loadings), jsonb_array_elements_text(model_info(model) -> 'features')) l(loading, question)
WHERE loading > 0.5 GROUP BY 1 ORDER BY 1;

CREATE TABLE recording AS
SELECT hum, clicks, ARRAY[2 * hum + clicks, hum + 0.8 * clicks] AS microphones
FROM generate_series(1, 5000) t, LATERAL (SELECT sin(t / 9.0::float8) AS hum, (t % 37 = 0)::int AS clicks) sources;

-- Each source comes back alone.
SELECT round(corr(sources[1], hum)::numeric, 2) AS hum, round(corr(sources[2], clicks)::numeric, 2) AS clicks
FROM (SELECT ica_fit(microphones) AS model FROM recording) fit, recording, ica_project(model, microphones) sources;

-- From examples/topics.sql
-- Topics over embeddings, each with its most typical documents. A pgvector column works just as this real[] does.

CREATE TABLE documents (title text, embedding real[]);
SELECT setseed(0.1);
INSERT INTO documents
SELECT subject || ' ' || n, ARRAY(SELECT sin(j * j * place) + random() - 0.5 FROM generate_series(1, 64) j WHERE n > 0)
FROM unnest(ARRAY['billing', 'shipping', 'returns', 'login', 'outage']) WITH ORDINALITY s(subject, place), generate_series(1, 200) n;

-- NULL leaves the number of topics to the fit.
CREATE TABLE topics AS SELECT kmeans_agg(embedding, NULL, '{"metric": "cosine"}') AS model FROM documents;

SELECT topic, count(*) AS documents, (array_agg(title ORDER BY distance))[1:3] AS most_typical
FROM (SELECT title, cluster_assign(model, embedding) AS topic, distance_to_center(model, embedding) AS distance FROM documents, topics) d
GROUP BY topic ORDER BY topic;

-- From examples/zones.sql
-- Delivery zones from longitude and latitude, weighted by parcels. With PostGIS, pass the geography itself and no metric.

CREATE TABLE stops (lon float8, lat float8, parcels int);
INSERT INTO stops
SELECT lon + 0.02 * sin(g), lat + 0.01 * cos(1.7 * g), 1 + g % 4
FROM (VALUES (13.30, 52.51, 500), (13.45, 52.49, 300), (13.41, 52.57, 200)) districts(lon, lat, addresses), generate_series(1, addresses) g;

CREATE TABLE zones AS SELECT kmeans_agg(ARRAY[lon, lat], 3, '{"metric": "haversine"}', parcels) AS model FROM stops;

SELECT cluster AS zone, round(center[1]::numeric, 2) AS depot_lon, round(center[2]::numeric, 2) AS depot_lat, size AS stops,
       (SELECT round(max(distance_to_center(model, ARRAY[lon, lat]))::numeric / 1000, 1)
        FROM stops WHERE cluster_assign(model, ARRAY[lon, lat]) = cluster) AS radius_km
FROM zones, cluster_centers(model) ORDER BY zone;
