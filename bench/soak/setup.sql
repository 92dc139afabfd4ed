CREATE EXTENSION pg_unsupervised;
CREATE TABLE t AS
SELECT g AS id, g % 100 AS grp, ARRAY[g % 5 * 9 + sin(g), g % 3 * 9 + cos(g), sin(3 * g)] AS v, (g % 4)::text AS kind
FROM generate_series(1, 60000) g;
CREATE INDEX ON t (grp);
ANALYZE t;
CREATE TABLE models AS SELECT grp, kmeans_agg(t, 3) AS model FROM t GROUP BY grp;
CREATE TABLE docs AS
SELECT id, (ARRAY['late parcel', 'wrong invoice', 'lost password'])[id % 3 + 1] || ' on order x' || id % 500 AS body,
       ARRAY(SELECT sin(j * j * (id % 12 + 1)) + 0.3 * sin(j * id) FROM generate_series(1, 32) j)::real[] AS embedding
FROM generate_series(1, 12000) id;

-- Each is run now for its right answer, and again and again under load.
CREATE TABLE jobs (id serial, query text, answer text);
INSERT INTO jobs (query) VALUES
  ('SELECT md5(kmeans_agg(v, 15)) FROM t'),
  ('SELECT md5(gmm_fit(t, 4)) FROM t WHERE grp < 30'),
  ('SELECT md5(kmeans_agg(v)) FROM t WHERE grp = 7'),
  ('SELECT md5(string_agg(m, NULL ORDER BY grp)) FROM (SELECT grp, kmeans_agg(v, 2) AS m FROM t GROUP BY grp) s'),
  ('SELECT round((model_info(pca_fit(array_fill(v[3], ARRAY[200]) || v, 1)) ->> ''variance_kept'')::numeric, 9) FROM t WHERE grp < 5'),
  ('SELECT model_info(kmeans_agg(s, 3)) ->> ''rows'' FROM (SELECT feature_sketch(v, ''{"rows": 500}'') AS s FROM t GROUP BY kind) s'),
  ('SELECT md5(hdbscan_fit(v) || ica_fit(v)) FROM t WHERE grp < 10'),
  ('SELECT sum(cluster_assign(model, t) * id) FROM t JOIN models USING (grp)'),
  ('SELECT kmeans_agg(v[1:2 + id / 59000], 2) FROM t'),
  ('SELECT sum(cluster_assign(set_byte(model, 99, id % 256), t)) FROM t JOIN models USING (grp)'),
  ('SELECT md5(rules_agg(r, id % 5)::text) FROM (SELECT id, v[1] AS x, v[2] AS y, kind FROM t WHERE grp < 30) r'),
  ('SELECT md5(kmeans_agg(v, 7, ''{"balance": true}'', 1 + id % 3)) FROM t WHERE grp < 30'),
  ('SELECT md5(string_agg(why::text, '' '' ORDER BY id, feature))
    FROM t, anomaly_explain((SELECT anomaly_fit(t) FROM t WHERE grp < 30), t) why WHERE id <= 200'),
  ('SELECT md5(string_agg(impute(model, ROW(id, grp, ARRAY[v[1], NULL, v[3]], NULL)::t)::text, '' '' ORDER BY id))
    FROM t JOIN models USING (grp) WHERE id <= 10000'),
  ('SELECT md5(topic_fit(embedding)) FROM docs WHERE id <= 5000'),
  ('SELECT md5(string_agg(xy::text, '' '' ORDER BY id))
    FROM docs, umap_project((SELECT umap_fit(embedding) FROM docs WHERE id <= 2000), embedding) xy WHERE id <= 2500'),
  ('SELECT md5(keywords_agg(id % 12, body, ''{"language": "english"}'')::text) FROM docs'),
  ('SELECT md5(string_agg(near::text, '' '' ORDER BY id))
    FROM (SELECT id, nearest_neighbors(id, embedding, 5) OVER (ORDER BY id) AS near FROM docs) s'),
  ('SELECT md5(string_agg(id || '':'' || twins, '' '' ORDER BY id))
    FROM (SELECT id, duplicate_group(embedding, 0.005) OVER (PARTITION BY id % 2) AS twins FROM docs) s'),
  ('SELECT md5(string_agg(change::text, '' '' ORDER BY a.grp, cluster, previous))
    FROM models a JOIN models b ON b.grp = a.grp + 20, cluster_changes(a.model, b.model) change'),
  ('SELECT md5(kmeans_agg(v, 5, ''{"stability": true}'')) FROM t WHERE grp < 10');

CREATE FUNCTION answer(query text) RETURNS text LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
  result text;
BEGIN
  EXECUTE query INTO result;
  RETURN result;
EXCEPTION WHEN data_exception THEN
  RETURN SQLSTATE;
END $$;
UPDATE jobs SET answer = answer(query);

CREATE SEQUENCE cancels MINVALUE 0;

-- A wrong answer is an error, which fails the run.
CREATE PROCEDURE run_job(job int, megabytes int, threads int) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('pg_unsupervised.work_mem', megabytes || 'MB', false), set_config('pg_unsupervised.threads', threads::text, false);
  PERFORM set_config('application_name', 'may be cancelled', true);
  ASSERT (SELECT answer(query) = answer FROM jobs WHERE id = job), format('job %s gave another answer', job);
  PERFORM set_config('application_name', 'finishing', true);
  -- A cancel that is already on its way arrives here, where it is caught.
  PERFORM pg_sleep(0.05);
EXCEPTION WHEN query_canceled THEN
  PERFORM nextval('cancels');
END $$;
