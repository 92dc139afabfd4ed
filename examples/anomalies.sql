-- Anomalies per device: one mixture for each of 2,000 devices, and one cutoff for all of them.

CREATE TABLE readings (device int, volts float8, amps float8);
SELECT setseed(0.1);
-- Each device has a voltage of its own, and idles half the time.
INSERT INTO readings
SELECT device, 210 + device % 30 + random() + random() + random(), 8 * (g % 2) + random() + random()
FROM generate_series(1, 2000) device, generate_series(1, 100) g;

CREATE TABLE device_models (device int PRIMARY KEY, model bytea NOT NULL);
INSERT INTO device_models SELECT device, gmm_fit(ARRAY[volts, amps]) FROM readings GROUP BY device;

-- 238.5 V is ordinary for device 27 and not for device 3. Half load is ordinary for none.
SELECT device, volts, amps, anomaly_percentile(model, ARRAY[volts, amps]) > 0.99 AS unusual
FROM (VALUES (27, 238.5, 9), (3, 238.5, 9), (3, 214.5, 1), (3, 214.5, 5)) latest(device, volts, amps)
JOIN device_models USING (device) ORDER BY device DESC, volts DESC, amps;
