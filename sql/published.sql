\pset format unaligned
-- Values from the literature; test/data/README.md has the sources.
CREATE TEMP TABLE iris (sepal_length float8, sepal_width float8, petal_length float8, petal_width float8, species text);
CREATE TEMP TABLE faithful (eruptions float8, waiting float8);
CREATE TEMP TABLE arrests (murder float8, assault int, urban_population int, rape float8);
\copy iris FROM 'test/data/iris.csv' WITH (FORMAT csv, HEADER)
\copy faithful FROM 'test/data/faithful.csv' WITH (FORMAT csv, HEADER)
\copy arrests FROM 'test/data/usarrests.csv' WITH (FORMAT csv, HEADER)

SELECT r(fact(m, 'sse')) AS sse, ARRAY(SELECT size FROM cluster_centers(m)) AS sizes, count(*) AS seeds
FROM (SELECT kmeans_agg(ARRAY[sepal_length, sepal_width, petal_length, petal_width], 3, jsonb_build_object('seed', seed)) AS m
      FROM iris, generate_series(1, 50) seed GROUP BY seed) s GROUP BY 1, 2;

SELECT r(fact(gmm_fit(ARRAY[eruptions, waiting], 2), 'log_likelihood') * count(*), 2) AS from_arrays,
       r(fact(gmm_fit(f, 2), 'log_likelihood') * count(*), 2) AS from_rows FROM faithful f;

SELECT r(sqrt(variance), 6) AS deviation FROM pca_components((SELECT pca_fit(a, 4) FROM arrests a));
