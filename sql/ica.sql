\pset format unaligned
-- A sine, a square wave and a sawtooth, each with variance 1, mixed into three features.
CREATE TEMP TABLE signals AS
SELECT t, a, b, c, ARRAY[3 * a + b + c, a + 2 * b - 0.5 * c, 5 + a - b + 0.5 * c] AS v
FROM generate_series(1, 30000) t,
  LATERAL (SELECT sqrt(2) * sin(t / 7.0::float8), sign(sin(t / 11.3::float8)), sqrt(12) * ((t * 0.0137) % 1 - 0.5)::float8) s(a, b, c);
CREATE TEMP TABLE fit AS SELECT ica_fit(v) AS m FROM signals;

-- Sources come by the variance that they explain, each with its largest loading positive.
SELECT component, r(loadings, 1) AS loadings FROM fit, ica_components(m);
SELECT corr(s[1], a) > 0.999 AS sine, corr(s[2], b) > 0.999 AS square, abs(corr(s[3], c)) > 0.999 AS sawtooth,
       r(var_pop(s[1])) AS variance, max(abs((ica_reconstruct(m, s))[3] - v[3])) < 1e-9 AS rebuilt
FROM fit, signals, ica_project(m, v) s;
SELECT ica_fit(v ORDER BY md5(t::text)) = (TABLE fit) AS same_bytes FROM signals;

-- One source for each independent feature, and none for one row.
SELECT fact(ica_fit(ARRAY[a, b, a + b, 1]), 'k') AS dependent FROM signals;
SELECT fact(ica_fit(ARRAY[1, 2]), 'k') AS one_row;
