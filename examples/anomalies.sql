-- Anomalies per device, with reasons: one model for each of 200 devices, and one cutoff for all of them.

-- Each device has a voltage of its own. It idles half the time, and is warmer under load.
CREATE TABLE readings AS
SELECT device_id, 211.5 + device_id % 30 + sin(g) AS volts, 1 + 8 * busy + 0.5 * sin(1.7 * g) AS amps,
       30 + 25 * busy + 2 * sin(2.9 * g) AS celsius, CASE busy WHEN 1 THEN 'running' ELSE 'idle' END AS state
FROM generate_series(1, 200) device_id, generate_series(1, 200) g, mod(g, 2) busy;

CREATE TABLE device_models (device_id int PRIMARY KEY, model bytea NOT NULL);
INSERT INTO device_models
SELECT device_id, anomaly_fit(r, NULL, '{"exclude": ["device_id"]}') FROM readings r GROUP BY device_id;

CREATE TABLE latest (id int, LIKE readings);
INSERT INTO latest VALUES
  (1, 27, 238.5, 9, 55, 'running'),  -- ordinary for device 27
  (2, 3, 238.5, 9, 55, 'running'),   -- the same values, but device 3 runs at 214.5 V
  (3, 3, 214.5, 1, 30, 'idle'),      -- ordinary
  (4, 3, 214.5, 1, 55, 'idle'),      -- each value is ordinary, but not this heat while idle
  (5, 3, 214.5, 1, 30, 'fault');     -- a state that was never seen

-- A percentile means the same for every device, so one cutoff serves them all.
SELECT id, anomaly_percentile(model, l) > 0.99 AS unusual
FROM latest l JOIN device_models USING (device_id) ORDER BY id;

-- Why? anomaly_explain lists the columns, the most to blame first, each with the value that the others predict.
SELECT id, why.feature, why.value, why.expected
FROM latest l JOIN device_models USING (device_id), LATERAL (SELECT * FROM anomaly_explain(model, l) LIMIT 1) why
WHERE anomaly_percentile(model, l) > 0.99 ORDER BY id;
