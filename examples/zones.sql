-- Delivery zones from longitude and latitude, weighted by parcels: first by district, then with equal loads.
-- With PostGIS, pass the geography itself and no metric.

CREATE TABLE stops (lon float8, lat float8, parcels int);
INSERT INTO stops
SELECT lon + 0.02 * sin(g), lat + 0.01 * cos(1.7 * g), 1 + g % 4
FROM (VALUES (13.30, 52.51, 500), (13.45, 52.49, 300), (13.41, 52.57, 200)) districts(lon, lat, addresses), generate_series(1, addresses) g;

CREATE TABLE zones AS SELECT kmeans_agg(ARRAY[lon, lat], 3, '{"metric": "haversine"}', parcels) AS model FROM stops;

SELECT cluster AS zone, round(center[1]::numeric, 2) AS depot_lon, round(center[2]::numeric, 2) AS depot_lat, size AS stops,
       (SELECT round(max(distance_to_center(model, ARRAY[lon, lat]))::numeric / 1000, 1)
        FROM stops WHERE cluster_assign(model, ARRAY[lon, lat]) = cluster) AS radius_km
FROM zones, cluster_centers(model) ORDER BY zone;

-- In those zones, one van carries far more than another. With balance, each gets a third of the parcels.
CREATE TABLE even_zones AS
SELECT kmeans_agg(ARRAY[lon, lat], 3, '{"metric": "haversine", "balance": true}', parcels) AS model FROM stops;

SELECT 'by district' AS zones, cluster_assign((SELECT model FROM zones), ARRAY[lon, lat]) AS zone, sum(parcels) AS parcels
FROM stops GROUP BY zone
UNION ALL
SELECT 'even', cluster_assign((SELECT model FROM even_zones), ARRAY[lon, lat]) AS zone, sum(parcels)
FROM stops GROUP BY zone ORDER BY zones, zone;
