-- Topics over embeddings, each with its most typical documents. A pgvector column works just as this real[] does.

CREATE TABLE documents (title text, embedding real[]);
SELECT setseed(0.1);
INSERT INTO documents
SELECT subject || ' ' || n, ARRAY(SELECT sin(j * j * place) + random() - 0.5 FROM generate_series(1, 64) j WHERE n > 0)
FROM unnest(ARRAY['billing', 'shipping', 'returns', 'login', 'outage']) WITH ORDINALITY s(subject, place), generate_series(1, 200) n;

-- NULL leaves the number of topics to the fit.
CREATE TABLE topics AS SELECT kmeans_agg(embedding, NULL, '{"metric": "cosine"}') AS model FROM documents;

SELECT topic, count(*) AS documents, (array_agg(title ORDER BY distance))[1:3] AS most_typical
FROM (SELECT title, cluster_assign((SELECT model FROM topics), embedding) AS topic,
             distance_to_center((SELECT model FROM topics), embedding) AS distance FROM documents) d
GROUP BY topic ORDER BY topic;
