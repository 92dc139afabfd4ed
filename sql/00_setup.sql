-- Rounding for the other tests, so that their output is the same on every CPU.
CREATE FUNCTION r(x float8, places int DEFAULT 4) RETURNS numeric IMMUTABLE
  RETURN trim_scale(round(x::text::numeric, places));
CREATE FUNCTION r(xs float8[], places int DEFAULT 4) RETURNS numeric[] IMMUTABLE STRICT
  RETURN ARRAY(SELECT r(x, places) FROM unnest(xs) x);
CREATE FUNCTION fact(model bytea, name text) RETURNS float8 IMMUTABLE
  RETURN (model_info(model) ->> name)::float8;

CREATE FUNCTION normal() RETURNS float8 RETURN sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random());

-- The SQLSTATE, message and hint of a failing query.
CREATE FUNCTION failure(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  hint text;
BEGIN
  EXECUTE query;
  RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
  RETURN format(E'%s %s\n      %s', SQLSTATE, SQLERRM, hint);
END $$;

CREATE TABLE penguins (species text, island text, bill_length_mm numeric, bill_depth_mm numeric,
                       flipper_length_mm int, body_mass_g int, sex text, year int);
\copy penguins FROM 'examples/data/penguins.csv' WITH (FORMAT csv, HEADER, NULL 'NA')
SELECT count(*), count(body_mass_g) AS weighed, count(sex) AS sexed FROM penguins;
