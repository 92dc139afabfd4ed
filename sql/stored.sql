\pset format unaligned
-- Models and sketches as releases have stored them, with what they gave then. This file's data is never regenerated.
CREATE TEMP TABLE stored (name text, model bytea, query text, result float8[]);
\copy stored FROM 'test/data/format1.csv' WITH (FORMAT csv, HEADER)
\copy stored FROM 'test/data/format2.csv' WITH (FORMAT csv, HEADER)

CREATE FUNCTION pg_temp.run(query text, model bytea) RETURNS float8[] LANGUAGE plpgsql AS $$
DECLARE
  result float8[];
BEGIN
  EXECUTE query INTO result USING model;
  RETURN result;
END $$;

-- Only the changelog's corrected scores differ. Number 13 is the anomaly score of a row with gaps, which may fall, and
-- number 20 that of a row with an unseen category, which rises.
SELECT name, model_info(model) ->> 'method' AS method, cardinality(result) AS numbers,
       (SELECT coalesce(string_agg(at || CASE WHEN now > before THEN ' rises' WHEN now < before THEN ' falls' ELSE ' is missing' END,
                                   ', ' ORDER BY at), 'none')
        FROM unnest(pg_temp.run(query, model), result) WITH ORDINALITY t(now, before, at)
        WHERE (abs(now - before) <= 1e-9 * (1 + abs(before))) IS NOT TRUE) AS changes
FROM stored ORDER BY name;
