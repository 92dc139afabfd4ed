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

SELECT name, model_info(model) ->> 'method' AS method, cardinality(result) AS numbers,
       (SELECT bool_and(coalesce(abs(now - before) <= 1e-9 * (1 + abs(before)), false))
        FROM unnest(pg_temp.run(query, model), result) t(now, before)) AS same
FROM stored ORDER BY name;
