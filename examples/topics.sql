-- From embeddings to named topics, typical documents, a map, and next week's new topics.
-- A pgvector column works just as this real[] does. The map is written to topics.svg.

-- Made-up support tickets: each subject has a direction of its own, and a few phrases. Outages begin in week 2.
CREATE TABLE documents AS
SELECT subject || ' ' || n AS title, week, 'Please help: ' || phrases[1 + n % 3] AS body,
       ARRAY(SELECT sin(j * j * place) + 0.5 * sin(j * n * (n + place)) FROM generate_series(1, 64) j)::real[] AS embedding
FROM (VALUES (1, 'billing', 1, 300, ARRAY['the invoice is wrong', 'I was charged twice on one invoice', 'where is my invoice?']),
             (2, 'shipping', 1, 250, ARRAY['my parcel is late', 'the parcel came damaged', 'where is my parcel?']),
             (3, 'returns', 1, 200, ARRAY['I want a refund', 'my refund is late', 'the refund is too small']),
             (4, 'login', 1, 150, ARRAY['I forgot my password', 'my password has expired', 'it says my password is wrong']),
             (5, 'outage', 2, 100, ARRAY['the site is offline', 'the app is offline', 'all our servers are offline']))
       subjects(place, subject, week, tickets, phrases),
     generate_series(1, tickets) n;

-- The fit chooses the number of topics, and every document gets one.
CREATE TABLE topics (model bytea NOT NULL);
INSERT INTO topics SELECT topic_fit(embedding) FROM documents WHERE week = 1;

CREATE VIEW labelled AS
SELECT *, cluster_assign((SELECT model FROM topics), embedding) AS topic,
       distance_to_center((SELECT model FROM topics), embedding) AS distance
FROM documents;

-- A topic's name is the word that sets it apart most. Its typical documents are those nearest to its center.
CREATE TABLE topic_names AS
SELECT label::int AS topic, keywords[1] AS name
FROM unnest((SELECT keywords_agg(topic, body, '{"language": "english"}') FROM labelled WHERE week = 1));

SELECT topic, name, count(*) AS documents, (array_agg(title ORDER BY distance))[1:3] AS most_typical
FROM labelled JOIN topic_names USING (topic) WHERE week = 1 GROUP BY topic, name ORDER BY topic;

-- A map, on which similar documents lie together.
CREATE TABLE map AS SELECT umap_fit(embedding, 2, '{"metric": "cosine"}') AS model FROM documents WHERE week = 1;

SELECT scatter_plot(xy[1], xy[2], name, '{"title": "Tickets of week 1", "x_label": "", "y_label": ""}')
FROM labelled JOIN topic_names USING (topic), umap_project((SELECT model FROM map), embedding) xy WHERE week = 1
\g (format=unaligned tuples_only=on) topics.svg

-- Next week's documents fit none of the topics.
SELECT count(*) AS documents,
       count(*) FILTER (WHERE anomaly_percentile((SELECT model FROM topics), embedding) > 0.99) AS off_topic
FROM documents WHERE week = 2;

-- A refit from the last model keeps the old topics' numbers, and gives the new topic a new one.
CREATE TABLE last_topics AS TABLE topics;
UPDATE topics SET model = (
  SELECT topic_fit(embedding, NULL, (SELECT jsonb_build_object('init', model) FROM last_topics)) FROM documents);

SELECT cluster AS topic, keywords[1] AS name, status
FROM cluster_changes((SELECT model FROM last_topics), (SELECT model FROM topics))
LEFT JOIN unnest((SELECT keywords_agg(topic, body, '{"language": "english"}') FROM labelled)) ON label::int = cluster
ORDER BY topic;
