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
