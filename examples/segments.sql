-- Customer segments: a stored model, a dashboard view, a trigger for new rows, and a nightly refit that keeps the labels.

CREATE TABLE customers (id serial PRIMARY KEY, age int, income numeric, plan text, segment int);
INSERT INTO customers (age, income, plan)
SELECT typical_age + g % 9, typical_income + g * 37 % 9000, plan
FROM (VALUES (22, 20000, 'free', 500), (40, 90000, 'family', 300), (68, 40000, 'basic', 200)) kinds(typical_age, typical_income, plan, people),
  generate_series(1, people) g;

-- No rows give a NULL model. NOT NULL turns that into an error, and the last model stays.
CREATE TABLE segments (model bytea NOT NULL);
INSERT INTO segments SELECT kmeans_agg(c, 3, '{"columns": ["age", "income", "plan"]}') FROM customers c;

CREATE VIEW segment_dashboard AS
SELECT cluster AS segment, size,
       (SELECT string_agg(feature || CASE WHEN z > 0 THEN ' high' ELSE ' low' END, ', ' ORDER BY abs(z) DESC, feature)
        FROM cluster_profile(model) p WHERE p.cluster = c.cluster AND abs(z) > 0.8) AS stands_out_by
FROM segments, cluster_centers(model) c;
TABLE segment_dashboard;

-- A generated column cannot look a model up, so a trigger labels the rows.
CREATE FUNCTION set_segment() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.segment := cluster_assign((SELECT model FROM segments), NEW);
  RETURN NEW;
END $$;
CREATE TRIGGER set_segment BEFORE INSERT OR UPDATE OF age, income, plan ON customers FOR EACH ROW EXECUTE FUNCTION set_segment();

-- Starting from the last model, each segment keeps its number however the sizes change.
CREATE PROCEDURE refit_segments() LANGUAGE sql AS $$
  UPDATE segments SET model = (
    SELECT kmeans_agg(c, NULL, (SELECT jsonb_build_object('init', model, 'columns', ARRAY['age', 'income', 'plan']) FROM segments))
    FROM customers c);
  UPDATE customers c SET segment = cluster_assign((SELECT model FROM segments), c)
  WHERE segment IS DISTINCT FROM cluster_assign((SELECT model FROM segments), c);
$$;

INSERT INTO customers (age, income, plan) SELECT 70 + g % 9, 42000 + g, 'basic' FROM generate_series(1, 600) g;
CALL refit_segments();
SELECT segment, plan, count(*) FROM customers GROUP BY 1, 2 ORDER BY 1;
