-- Curved data: a sheet rolled up in three dimensions, and flattened again.
CREATE EXTENSION IF NOT EXISTS pg_unsupervised;
SELECT setseed(0.1);

CREATE TEMP TABLE roll AS
SELECT id, turn, ARRAY[turn * cos(turn), 21 * random(), turn * sin(turn)] AS xyz
FROM (SELECT id, pi() * (1.5 + 3 * random()) AS turn FROM generate_series(1, 3000) id) s;

CREATE TEMP TABLE roll_models AS
SELECT pca_fit(xyz, 2) AS pca, isomap_fit(xyz, 2) AS isomap, lle_fit(xyz, 2) AS lle
FROM roll WHERE id <= 2500;

-- How well does the first coordinate follow the sheet, on rows that the fits never saw?
SELECT round(abs(corr(turn, (pca_project(pca, xyz))[1]))::numeric, 2) AS pca,
       round(abs(corr(turn, (isomap_project(isomap, xyz))[1]))::numeric, 2) AS isomap,
       round(abs(corr(turn, (lle_project(lle, xyz))[1]))::numeric, 2) AS lle
FROM roll, roll_models WHERE id > 2500;

-- Isomap keeps distances along the sheet, which is about 89 long and 21 wide.
SELECT round(max(flat[1]) - min(flat[1])) AS length, round(max(flat[2]) - min(flat[2])) AS width
FROM roll, roll_models, isomap_project(isomap, xyz) flat;
