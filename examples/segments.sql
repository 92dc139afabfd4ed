-- Customer segments: a stored model, a dashboard view, a rule for each segment, how stable the segments are,
-- a trigger for new rows, and a monthly refit that keeps the labels and reports what changed.

CREATE TABLE customers (id serial PRIMARY KEY, age int, income numeric, plan text, segment int);
INSERT INTO customers (age, income, plan)
SELECT typical_age + g % 9, typical_income + g * 37 % 9000, plan
FROM (VALUES (22, 20000, 'free', 500), (40, 90000, 'family', 300), (68, 40000, 'basic', 200)) kinds(typical_age, typical_income, plan, people),
  generate_series(1, people) g;

-- No rows give a NULL model. NOT NULL turns that into an error, and the last model stays.
CREATE TABLE segments (model bytea NOT NULL);
INSERT INTO segments SELECT kmeans_agg(c, 3, '{"columns": ["age", "income", "plan"], "stability": true}') FROM customers c;
UPDATE customers c SET segment = cluster_assign((SELECT model FROM segments), c);

CREATE VIEW segment_dashboard AS
SELECT cluster AS segment, size,
       (SELECT string_agg(feature || CASE WHEN z > 0 THEN ' high' ELSE ' low' END, ', ' ORDER BY abs(z) DESC, feature)
        FROM cluster_profile(model) p WHERE p.cluster = c.cluster AND abs(z) > 0.8) AS stands_out_by
FROM segments, cluster_centers(model) c;
TABLE segment_dashboard;

-- Each rule is ready for a WHERE clause, also on a server without this extension. Precision is the share of the rows
-- it picks that are in the segment, and recall is the share of the segment that it picks.
SELECT * FROM unnest((SELECT rules_agg(c, segment, '{"columns": ["age", "income", "plan"]}') FROM customers c));

-- Are the segments real? One that comes back in every refit on resampled rows has a stability of 1.
SELECT cluster AS segment, round(stability::numeric, 2) AS stability FROM cluster_stability((SELECT model FROM segments));

-- A generated column cannot look a model up, so a trigger labels the rows.
CREATE FUNCTION set_segment() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.segment := cluster_assign((SELECT model FROM segments), NEW);
  RETURN NEW;
END $$;
CREATE TRIGGER set_segment BEFORE INSERT OR UPDATE OF age, income, plan ON customers FOR EACH ROW EXECUTE FUNCTION set_segment();

-- Starting from the last model, each segment keeps its number however the sizes change. The columns carry over too.
CREATE PROCEDURE refit_segments() LANGUAGE sql AS $$
  UPDATE segments SET model = (
    SELECT kmeans_agg(c, NULL, (SELECT jsonb_build_object('init', model) FROM segments)) FROM customers c);
  UPDATE customers c SET segment = cluster_assign((SELECT model FROM segments), c)
  WHERE segment IS DISTINCT FROM cluster_assign((SELECT model FROM segments), c);
$$;

-- Next month, many older customers join the basic plan.
CREATE TABLE last_month AS TABLE segments;
INSERT INTO customers (age, income, plan) SELECT 73 + g % 9, 40000 + g * 37 % 9000, 'basic' FROM generate_series(1, 600) g;
CALL refit_segments();
SELECT segment, plan, count(*) FROM customers GROUP BY 1, 2 ORDER BY 1;

SELECT cluster AS segment, status, round(previous_share::numeric, 2) AS previous_share, round(share::numeric, 2) AS share,
       CASE WHEN status = 'moved' THEN feature || CASE WHEN shift > 0 THEN ' rose' ELSE ' fell' END END AS change
FROM cluster_changes((SELECT model FROM last_month), (SELECT model FROM segments)) ORDER BY segment;
