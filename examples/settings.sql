-- A tour of topics on real text: the descriptions of this server's settings. scripts/demo runs it from the top of the source.
CREATE EXTENSION IF NOT EXISTS pg_unsupervised;
\i examples/data/settings.sql
\set ECHO all
SELECT name, left(body, 60) AS body, embedding[1:3]::numeric(3, 2)[] FROM docs ORDER BY name LIMIT 3;

-- One model finds the topics, and another lays out a map.
CREATE TABLE topics AS
SELECT topic_fit(embedding) AS model, umap_fit(embedding, 2, '{"metric": "cosine"}') AS map FROM docs;

CREATE VIEW labelled AS
SELECT *, cluster_assign((SELECT model FROM topics), embedding) AS topic,
       distance_to_center((SELECT model FROM topics), embedding) AS distance
FROM docs;

-- Each topic is named by the words that set it apart.
CREATE TABLE topic_names AS
SELECT label::int AS topic, keywords
FROM unnest((SELECT keywords_agg(topic, body, '{"count": 3, "language": "english"}') FROM labelled));

-- The twelve largest topics, each with the setting that is nearest to its center.
SELECT topic, keywords, count(*) AS settings, (array_agg(name ORDER BY distance))[1] AS most_typical
FROM labelled JOIN topic_names USING (topic) GROUP BY topic, keywords ORDER BY topic LIMIT 12;

-- Which settings are most like these two? The search needs no index.
SELECT *
FROM (SELECT name, nearest_neighbors(name, embedding, 3, '{"metric": "cosine"}') OVER () AS most_alike FROM docs) d
WHERE name IN ('statement_timeout', 'seq_page_cost') ORDER BY name;

-- The map with the topics' names on it, and how the topics nest.
\! mkdir -p build/demo
SELECT scatter_plot(xy[1], xy[2], array_to_string(keywords[1:2], ', '),
                    '{"title": "Topics among the settings of PostgreSQL", "x_label": "", "y_label": ""}')
FROM labelled JOIN topic_names USING (topic), umap_project((SELECT map FROM topics), embedding) xy
\g (format=unaligned tuples_only=on) build/demo/topics.svg
SELECT model_plot(model, 'tree') FROM topics
\g (format=unaligned tuples_only=on) build/demo/tree.svg
