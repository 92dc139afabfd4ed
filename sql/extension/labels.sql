-- Aggregates over any labels.

@internal silhouette_agg_step(internal, anycompatible, anyelement) internal
Support function of silhouette_agg.

@internal silhouette_agg_step(internal, anycompatible, anyelement, jsonb) internal
Support function of silhouette_agg.

@internal silhouette_agg_final(internal) float8
Support function of silhouette_agg.

CREATE AGGREGATE silhouette_agg(features anycompatible, label anyelement) (
  SFUNC = silhouette_agg_step, STYPE = internal, FINALFUNC = silhouette_agg_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE silhouette_agg(anycompatible, anyelement) IS
  'The mean silhouette of labelled rows, from -1 to 1; of a sample past 10,000 different rows.';

CREATE AGGREGATE silhouette_agg(features anycompatible, label anyelement, options jsonb) (
  SFUNC = silhouette_agg_step, STYPE = internal, FINALFUNC = silhouette_agg_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE silhouette_agg(anycompatible, anyelement, jsonb) IS
  'The mean silhouette of labelled rows, from -1 to 1; of a sample past 10,000 different rows.';

@internal adjusted_rand_agg_step(internal, anycompatible, anyelement) internal
Support function of adjusted_rand_agg.

@internal adjusted_rand_agg_final(internal) float8
Support function of adjusted_rand_agg.

CREATE AGGREGATE adjusted_rand_agg(label_a anycompatible, label_b anyelement) (
  SFUNC = adjusted_rand_agg_step, STYPE = internal, FINALFUNC = adjusted_rand_agg_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE adjusted_rand_agg(anycompatible, anyelement) IS
  'The adjusted Rand index of two labellings: 1 if they agree, about 0 by chance.';
