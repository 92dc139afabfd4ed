\pset format unaligned
\pset tuples_only
CREATE TEMP TABLE people AS
SELECT g AS id, 20 + g % 40 AS age, 1 + g % 5 AS visits, 'name ' || g AS name, (ARRAY['free', 'paid'])[g % 2 + 1] AS plan,
       '10.0.0.1'::inet AS address FROM generate_series(1, 300) g;
CREATE TEMP TABLE models AS
SELECT kmeans_agg(ARRAY[age, visits], 2) AS array_model, pca_fit(ARRAY[age, visits], 1) AS pca,
       kmeans_agg(p, 2, '{"columns": ["age", "plan"]}') AS row_model, feature_sketch(age) AS sketch FROM people p;

-- n, options and weights.
SELECT failure('SELECT ' || call || ' FROM people p') FROM unnest(ARRAY[
  'kmeans_agg(age, visits)', 'kmeans_agg(age, 0)', 'pca_fit(age, -1)', 'kmeans_agg(age, 65537)',
  'kmeans_agg(age, 2, jsonb_build_object(''seed'', id))', 'kmeans_agg(age, 2, NULL, visits - 2)', 'kmeans_agg(age, 2, NULL, ''NaN'')'
]) call;
SELECT failure(format('SELECT kmeans_agg(ARRAY[age, visits], 2, %L) FROM people', options)) FROM unnest(ARRAY[
  '{"n_init": 3}', '[1]', '{"metric": "manhattan"}', '{"seed": "one"}', '{"restarts": 0}', '{"tol": -1}', '{"k_min": 5, "k_max": 3}',
  '{"init": [[1], [2]]}', '{"init": [[1, 2], [3]]}', '{"init": [[1, 2], [3, 4], [5, 6]]}', '{"init": "k-means++"}',
  '{"log": ["age"]}', '{"exclude": ["age"]}', '{"missing": {"f1": "x"}}'
]) options;

-- Features.
SELECT failure('SELECT ' || call || ' FROM people p') FROM unnest(ARRAY[
  'kmeans_agg(p, 2)', 'kmeans_agg(p, 2, ''{"columns": ["name", "age"]}'')', 'kmeans_agg(p, 2, ''{"columns": ["agee"]}'')',
  'kmeans_agg(p, 2, ''{"columns": ["age", "plan"], "log": ["plan"]}'')', 'kmeans_agg((SELECT s FROM (SELECT id) s), 2)',
  'kmeans_agg((SELECT s FROM (SELECT age, visits AS age) s), 2)', 'kmeans_agg(plan, 2)', 'kmeans_agg(ARRAY[plan], 2)',
  'kmeans_agg(to_jsonb(p), 2)', 'kmeans_agg(array_fill(1, ARRAY[visits]), 2)', 'kmeans_agg(ROW(array_fill(1, ARRAY[visits])), 2)',
  'kmeans_agg(ARRAY[age, nullif(visits, 3)], 2, ''{"missing": "error"}'')', 'kmeans_agg(age * 1e300, 2)', 'gmm_fit(age * 1e-300, 2)',
  'kmeans_agg(age * 1e400, 2)', 'kmeans_agg(ARRAY[age, 100], 2, ''{"metric": "haversine"}'')', 'kmeans_agg(age, 2, ''{"metric": "haversine"}'')',
  'kmeans_agg(array_fill(1, ARRAY[16001]), 2)', 'pca_fit(array_fill(1, ARRAY[4097]))', 'gmm_fit(array_fill(1, ARRAY[4097]))',
  'kmeans_agg(name::bytea, 2)', 'silhouette_agg(age, to_json(plan))'
]) call;

-- Scoring and reading.
SELECT failure('SELECT ' || call || ' FROM models, people p') FROM unnest(ARRAY[
  'cluster_assign(array_model, ARRAY[age])', 'cluster_assign(array_model, ROW(age, plan))', 'cluster_assign(row_model, ARRAY[age, 1])',
  'cluster_assign(row_model, ROW(age))', 'cluster_assign(row_model, ROW(age, visits))', 'cluster_assign(row_model, (SELECT s FROM (SELECT age) s))',
  'cluster_assign(row_model, ''{"age": 30}''::jsonb)', 'cluster_assign(row_model, ''{"age": "old", "plan": "free"}''::jsonb)',
  'cluster_assign(pca, ARRAY[1, 2])', 'pca_project(array_model, ARRAY[1, 2])', 'ica_project(pca, ARRAY[1, 2])',
  'gmm_log_density(array_model, ARRAY[1, 2])', 'cluster_centers(pca)', 'pca_components(row_model)',
  'pca_reconstruct(pca, ARRAY[1, 2])', 'cluster_assign(sketch, 1)', 'kmeans_agg(pca, 2)', 'model_info(''model'')',
  'model_info(substr(pca, 1, 100))', 'model_info(set_byte(pca, 60, get_byte(pca, 60) # 1))'
]) call;

-- Every damaged byte is noticed, also right after the intact model was used.
SELECT left(failure(format('SELECT cluster_assign(m, ARRAY[1, 2]) FROM unnest(ARRAY[%L, %L]::bytea[]) m',
                           array_model, set_byte(array_model, at, get_byte(array_model, at) # 16))), 5) AS sqlstate, count(*) > 500 AS many
FROM models, generate_series(0, length(array_model) - 1) at GROUP BY 1;

-- What cannot spill is refused, naming the setting.
SET pg_unsupervised.work_mem = '1MB';
SELECT failure('SELECT factor_fit(array_fill(g, ARRAY[4000])) FROM generate_series(1, 2) g');
