-- Real text that every PostgreSQL server has: the descriptions of its settings, as docs (name, body, embedding).
-- In place of an embedding model, this weighs each word stem by its rarity, and keeps 32 principal components.
CREATE TABLE docs AS
WITH texts AS (
  SELECT name, lower(concat_ws(' ', short_desc, extra_desc)) AS body FROM pg_settings
), stems AS (
  SELECT name, lexeme, count(*) OVER (PARTITION BY lexeme) AS uses
  FROM texts, unnest(to_tsvector('english', name || ' ' || body))
), weights AS (
  SELECT name, dense_rank() OVER (ORDER BY lexeme) AS slot, ln((SELECT count(*) FROM texts)::float8 / uses) AS weight
  FROM stems WHERE uses > 2
), vectors AS (
  -- Sparse vectors of length 1, as text such as {3:0.6,17:0.8}/250.
  SELECT name, format('{%s}/%s', string_agg(slot || ':' || weight / norm, ',' ORDER BY slot),
                      (SELECT max(slot) FROM weights)) AS words
  FROM (SELECT *, sqrt(sum(weight ^ 2) OVER (PARTITION BY name)) AS norm FROM weights) w GROUP BY name
)
SELECT name, body, pca_project((SELECT pca_fit(words, 32) FROM vectors), words)::real[] AS embedding
FROM texts JOIN vectors USING (name);
