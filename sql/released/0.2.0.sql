\echo Use "CREATE EXTENSION pg_unsupervised" to load this file. \quit
-- What all fitting aggregates share.

CREATE FUNCTION fit_final(internal) RETURNS bytea
  AS 'MODULE_PATHNAME', 'pgu_fit_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION fit_final(internal) IS 'Support function of the fitting aggregates.';

CREATE FUNCTION fit_combine(internal, internal) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_fit_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION fit_combine(internal, internal) IS 'Support function of the aggregates that run in parallel.';

CREATE FUNCTION fit_serialize(internal) RETURNS bytea
  AS 'MODULE_PATHNAME', 'pgu_fit_serialize' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION fit_serialize(internal) IS 'Support function of the aggregates that run in parallel.';

CREATE FUNCTION fit_deserialize(bytea, internal) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_fit_deserialize' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION fit_deserialize(bytea, internal) IS 'Support function of the aggregates that run in parallel.';

CREATE FUNCTION model_info(model bytea) RETURNS jsonb
  AS 'MODULE_PATHNAME', 'pgu_model_info' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION model_info(model bytea) IS 'Describes a model or a sketch: its method, size, features, fit and options.';
-- What all scorers share.

CREATE FUNCTION scorer_support(internal) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_scorer_support' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION scorer_support(internal) IS 'Planner support function of the scorers.';
CREATE FUNCTION anomaly_score_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_anomaly_score_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION anomaly_score_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for anomaly_score of a row, so that the row need not be formed.';
CREATE FUNCTION anomaly_score(model bytea, features anycompatible) RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_anomaly_score' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION anomaly_score(model bytea, features anycompatible) IS 'How strange a row is to the model. Higher is stranger.';

CREATE FUNCTION anomaly_percentile_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_anomaly_percentile_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION anomaly_percentile_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for anomaly_percentile of a row, so that the row need not be formed.';
CREATE FUNCTION anomaly_percentile(model bytea, features anycompatible) RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_anomaly_percentile' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION anomaly_percentile(model bytea, features anycompatible) IS 'The share of training rows with a lower anomaly score.';

CREATE FUNCTION anomaly_explain(model bytea, features anycompatible) RETURNS TABLE (feature text, value text, expected text, contribution float8)
  AS 'MODULE_PATHNAME', 'pgu_anomaly_explain' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION anomaly_explain(model bytea, features anycompatible) IS 'Which columns make a row strange: how far its score falls if each holds what the others predict, strongest first.';

CREATE FUNCTION anomaly_fit_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_anomaly_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION anomaly_fit_step(internal, features anycompatible) IS 'Support function of anomaly_fit.';
CREATE AGGREGATE anomaly_fit(features anycompatible) (
  SFUNC = anomaly_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE anomaly_fit(features anycompatible) IS 'Fits a model for anomaly_score and anomaly_percentile that assumes no clusters. n is unused.';
CREATE FUNCTION anomaly_fit_step(internal, features anycompatible, n bigint) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_anomaly_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION anomaly_fit_step(internal, features anycompatible, n bigint) IS 'Support function of anomaly_fit.';
CREATE AGGREGATE anomaly_fit(features anycompatible, n bigint) (
  SFUNC = anomaly_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE anomaly_fit(features anycompatible, n bigint) IS 'Fits a model for anomaly_score and anomaly_percentile that assumes no clusters. n is unused.';
CREATE FUNCTION anomaly_fit_step(internal, features anycompatible, n bigint, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_anomaly_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION anomaly_fit_step(internal, features anycompatible, n bigint, options jsonb) IS 'Support function of anomaly_fit.';
CREATE AGGREGATE anomaly_fit(features anycompatible, n bigint, options jsonb) (
  SFUNC = anomaly_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE anomaly_fit(features anycompatible, n bigint, options jsonb) IS 'Fits a model for anomaly_score and anomaly_percentile that assumes no clusters. n is unused.';
CREATE FUNCTION anomaly_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_anomaly_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION anomaly_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) IS 'Support function of anomaly_fit.';
CREATE AGGREGATE anomaly_fit(features anycompatible, n bigint, options jsonb, weight float8) (
  SFUNC = anomaly_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE anomaly_fit(features anycompatible, n bigint, options jsonb, weight float8) IS 'Fits a model for anomaly_score and anomaly_percentile that assumes no clusters. n is unused.';

CREATE FUNCTION impute(model bytea, features anyelement) RETURNS anyelement
  AS 'MODULE_PATHNAME', 'pgu_impute' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION impute(model bytea, features anyelement) IS 'The row or array, with its NULLs predicted from its other values.';
-- For every clustering model.

CREATE FUNCTION cluster_assign_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS integer
  AS 'MODULE_PATHNAME', 'pgu_cluster_assign_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION cluster_assign_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for cluster_assign of a row, so that the row need not be formed.';
CREATE FUNCTION cluster_assign(model bytea, features anycompatible) RETURNS integer
  AS 'MODULE_PATHNAME', 'pgu_cluster_assign' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION cluster_assign(model bytea, features anycompatible) IS 'The cluster of a row, from 1. 0 is noise, for density models.';

CREATE FUNCTION cluster_assign(model bytea, features anycompatible, level integer) RETURNS integer
  AS 'MODULE_PATHNAME', 'pgu_cluster_assign' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION cluster_assign(model bytea, features anycompatible, level integer) IS 'The cluster of a row at one level of a topic model, where 1 is the broadest.';

CREATE FUNCTION cluster_tree(model bytea) RETURNS TABLE (level integer, cluster integer, parent integer, size bigint, is_default boolean)
  AS 'MODULE_PATHNAME', 'pgu_cluster_tree' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION cluster_tree(model bytea) IS 'The clusters of each level, with their parents in the level before. Only a topic model has more than one level.';

CREATE FUNCTION distance_to_center_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_distance_to_center_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION distance_to_center_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for distance_to_center of a row, so that the row need not be formed.';
CREATE FUNCTION distance_to_center(model bytea, features anycompatible) RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_distance_to_center' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION distance_to_center(model bytea, features anycompatible) IS 'The distance from a row to the center of its cluster, in the model''s scaled space.';

CREATE FUNCTION cluster_distances_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_cluster_distances_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION cluster_distances_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for cluster_distances of a row, so that the row need not be formed.';
CREATE FUNCTION cluster_distances(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_cluster_distances' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION cluster_distances(model bytea, features anycompatible) IS 'The distance from a row to each center, by cluster number.';

CREATE FUNCTION cluster_explain(model bytea, features anycompatible) RETURNS TABLE (feature text, value float8, center float8, contribution float8)
  AS 'MODULE_PATHNAME', 'pgu_cluster_explain' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION cluster_explain(model bytea, features anycompatible) IS 'Why a row is in its cluster and not in the runner-up, strongest feature first.';

CREATE FUNCTION cluster_centers(model bytea) RETURNS TABLE (cluster integer, size bigint, share float8, center float8[])
  AS 'MODULE_PATHNAME', 'pgu_cluster_centers' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION cluster_centers(model bytea) IS 'Each cluster''s row count, share of the weight, and center in original units.';

CREATE FUNCTION cluster_profile(model bytea) RETURNS TABLE (cluster integer, feature text, mean float8, stddev float8, overall_mean float8, z float8)
  AS 'MODULE_PATHNAME', 'pgu_cluster_profile' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION cluster_profile(model bytea) IS 'What sets each cluster apart: its mean of each feature, and how many overall deviations that lies from the overall mean.';

CREATE FUNCTION cluster_profile_readable(model bytea) RETURNS TABLE (cluster integer, feature text, mean float8, stddev float8, overall_mean float8, z float8, mean_text text, overall_text text)
  AS 'MODULE_PATHNAME', 'pgu_cluster_profile_readable' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION cluster_profile_readable(model bytea) IS 'cluster_profile, with the two means also written as dates, times, durations or percentages.';

CREATE FUNCTION cluster_k_scores(model bytea) RETURNS TABLE (k integer, loss float8, score float8, chosen boolean)
  AS 'MODULE_PATHNAME', 'pgu_cluster_k_scores' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION cluster_k_scores(model bytea) IS 'The elbow curve: the loss and the score for each number of clusters that was tried.';

CREATE FUNCTION cluster_stability(model bytea) RETURNS TABLE (cluster integer, stability float8)
  AS 'MODULE_PATHNAME', 'pgu_cluster_stability' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION cluster_stability(model bytea) IS 'From 0 to 1, how well each cluster comes back in refits on resampled rows. It needs the option stability.';

CREATE FUNCTION cluster_changes(old bytea, new bytea) RETURNS TABLE (cluster integer, previous integer, status text, share float8, previous_share float8, feature text, shift float8)
  AS 'MODULE_PATHNAME', 'pgu_cluster_changes' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION cluster_changes(old bytea, new bytea) IS 'Matches the clusters of two models by place, and says which are the same, moved, new or gone.';
CREATE FUNCTION hdbscan_fit_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_hdbscan_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION hdbscan_fit_step(internal, features anycompatible) IS 'Support function of hdbscan_fit.';
CREATE AGGREGATE hdbscan_fit(features anycompatible) (
  SFUNC = hdbscan_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE hdbscan_fit(features anycompatible) IS 'Finds dense clusters of at least n rows with HDBSCAN, and leaves the other rows as noise.';
CREATE FUNCTION hdbscan_fit_step(internal, features anycompatible, n bigint) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_hdbscan_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION hdbscan_fit_step(internal, features anycompatible, n bigint) IS 'Support function of hdbscan_fit.';
CREATE AGGREGATE hdbscan_fit(features anycompatible, n bigint) (
  SFUNC = hdbscan_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE hdbscan_fit(features anycompatible, n bigint) IS 'Finds dense clusters of at least n rows with HDBSCAN, and leaves the other rows as noise.';
CREATE FUNCTION hdbscan_fit_step(internal, features anycompatible, n bigint, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_hdbscan_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION hdbscan_fit_step(internal, features anycompatible, n bigint, options jsonb) IS 'Support function of hdbscan_fit.';
CREATE AGGREGATE hdbscan_fit(features anycompatible, n bigint, options jsonb) (
  SFUNC = hdbscan_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE hdbscan_fit(features anycompatible, n bigint, options jsonb) IS 'Finds dense clusters of at least n rows with HDBSCAN, and leaves the other rows as noise.';
CREATE FUNCTION hdbscan_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_hdbscan_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION hdbscan_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) IS 'Support function of hdbscan_fit.';
CREATE AGGREGATE hdbscan_fit(features anycompatible, n bigint, options jsonb, weight float8) (
  SFUNC = hdbscan_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE hdbscan_fit(features anycompatible, n bigint, options jsonb, weight float8) IS 'Finds dense clusters of at least n rows with HDBSCAN, and leaves the other rows as noise.';

CREATE FUNCTION dbscan_fit_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_dbscan_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION dbscan_fit_step(internal, features anycompatible) IS 'Support function of dbscan_fit.';
CREATE AGGREGATE dbscan_fit(features anycompatible) (
  SFUNC = dbscan_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE dbscan_fit(features anycompatible) IS 'Finds dense clusters with DBSCAN, within the radius n or a chosen one, and leaves the other rows as noise.';
CREATE FUNCTION dbscan_fit_step(internal, features anycompatible, n float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_dbscan_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION dbscan_fit_step(internal, features anycompatible, n float8) IS 'Support function of dbscan_fit.';
CREATE AGGREGATE dbscan_fit(features anycompatible, n float8) (
  SFUNC = dbscan_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE dbscan_fit(features anycompatible, n float8) IS 'Finds dense clusters with DBSCAN, within the radius n or a chosen one, and leaves the other rows as noise.';
CREATE FUNCTION dbscan_fit_step(internal, features anycompatible, n float8, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_dbscan_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION dbscan_fit_step(internal, features anycompatible, n float8, options jsonb) IS 'Support function of dbscan_fit.';
CREATE AGGREGATE dbscan_fit(features anycompatible, n float8, options jsonb) (
  SFUNC = dbscan_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE dbscan_fit(features anycompatible, n float8, options jsonb) IS 'Finds dense clusters with DBSCAN, within the radius n or a chosen one, and leaves the other rows as noise.';
CREATE FUNCTION dbscan_fit_step(internal, features anycompatible, n float8, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_dbscan_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION dbscan_fit_step(internal, features anycompatible, n float8, options jsonb, weight float8) IS 'Support function of dbscan_fit.';
CREATE AGGREGATE dbscan_fit(features anycompatible, n float8, options jsonb, weight float8) (
  SFUNC = dbscan_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE dbscan_fit(features anycompatible, n float8, options jsonb, weight float8) IS 'Finds dense clusters with DBSCAN, within the radius n or a chosen one, and leaves the other rows as noise.';
CREATE FUNCTION factor_fit_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_factor_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION factor_fit_step(internal, features anycompatible) IS 'Support function of factor_fit.';
CREATE AGGREGATE factor_fit(features anycompatible) (
  SFUNC = factor_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final,
  COMBINEFUNC = fit_combine, SERIALFUNC = fit_serialize, DESERIALFUNC = fit_deserialize
);
COMMENT ON AGGREGATE factor_fit(features anycompatible) IS 'Fits n factors by maximum likelihood, or chooses n by BIC.';
CREATE FUNCTION factor_fit_step(internal, features anycompatible, n bigint) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_factor_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION factor_fit_step(internal, features anycompatible, n bigint) IS 'Support function of factor_fit.';
CREATE AGGREGATE factor_fit(features anycompatible, n bigint) (
  SFUNC = factor_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final,
  COMBINEFUNC = fit_combine, SERIALFUNC = fit_serialize, DESERIALFUNC = fit_deserialize
);
COMMENT ON AGGREGATE factor_fit(features anycompatible, n bigint) IS 'Fits n factors by maximum likelihood, or chooses n by BIC.';
CREATE FUNCTION factor_fit_step(internal, features anycompatible, n bigint, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_factor_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION factor_fit_step(internal, features anycompatible, n bigint, options jsonb) IS 'Support function of factor_fit.';
CREATE AGGREGATE factor_fit(features anycompatible, n bigint, options jsonb) (
  SFUNC = factor_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final,
  COMBINEFUNC = fit_combine, SERIALFUNC = fit_serialize, DESERIALFUNC = fit_deserialize
);
COMMENT ON AGGREGATE factor_fit(features anycompatible, n bigint, options jsonb) IS 'Fits n factors by maximum likelihood, or chooses n by BIC.';
CREATE FUNCTION factor_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_factor_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION factor_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) IS 'Support function of factor_fit.';
CREATE AGGREGATE factor_fit(features anycompatible, n bigint, options jsonb, weight float8) (
  SFUNC = factor_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final,
  COMBINEFUNC = fit_combine, SERIALFUNC = fit_serialize, DESERIALFUNC = fit_deserialize
);
COMMENT ON AGGREGATE factor_fit(features anycompatible, n bigint, options jsonb, weight float8) IS 'Fits n factors by maximum likelihood, or chooses n by BIC.';

CREATE FUNCTION factor_project_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_factor_project_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION factor_project_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for factor_project of a row, so that the row need not be formed.';
CREATE FUNCTION factor_project(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_factor_project' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION factor_project(model bytea, features anycompatible) IS 'A row''s expected factor scores.';

CREATE FUNCTION factor_reconstruct(model bytea, projected float8[]) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_factor_reconstruct' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION factor_reconstruct(model bytea, projected float8[]) IS 'The features, in original units, that these factor scores stand for.';

CREATE FUNCTION factor_components(model bytea) RETURNS TABLE (component integer, loadings float8[])
  AS 'MODULE_PATHNAME', 'pgu_factor_components' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION factor_components(model bytea) IS 'Each factor''s loadings.';
CREATE FUNCTION gmm_fit_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_gmm_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION gmm_fit_step(internal, features anycompatible) IS 'Support function of gmm_fit.';
CREATE AGGREGATE gmm_fit(features anycompatible) (
  SFUNC = gmm_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE gmm_fit(features anycompatible) IS 'Fits a Gaussian mixture with n components, or chooses n by BIC.';
CREATE FUNCTION gmm_fit_step(internal, features anycompatible, n bigint) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_gmm_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION gmm_fit_step(internal, features anycompatible, n bigint) IS 'Support function of gmm_fit.';
CREATE AGGREGATE gmm_fit(features anycompatible, n bigint) (
  SFUNC = gmm_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE gmm_fit(features anycompatible, n bigint) IS 'Fits a Gaussian mixture with n components, or chooses n by BIC.';
CREATE FUNCTION gmm_fit_step(internal, features anycompatible, n bigint, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_gmm_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION gmm_fit_step(internal, features anycompatible, n bigint, options jsonb) IS 'Support function of gmm_fit.';
CREATE AGGREGATE gmm_fit(features anycompatible, n bigint, options jsonb) (
  SFUNC = gmm_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE gmm_fit(features anycompatible, n bigint, options jsonb) IS 'Fits a Gaussian mixture with n components, or chooses n by BIC.';
CREATE FUNCTION gmm_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_gmm_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION gmm_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) IS 'Support function of gmm_fit.';
CREATE AGGREGATE gmm_fit(features anycompatible, n bigint, options jsonb, weight float8) (
  SFUNC = gmm_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE gmm_fit(features anycompatible, n bigint, options jsonb, weight float8) IS 'Fits a Gaussian mixture with n components, or chooses n by BIC.';

CREATE FUNCTION cluster_probabilities_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_cluster_probabilities_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION cluster_probabilities_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for cluster_probabilities of a row, so that the row need not be formed.';
CREATE FUNCTION cluster_probabilities(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_cluster_probabilities' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION cluster_probabilities(model bytea, features anycompatible) IS 'The probability of each component of a mixture for a row.';

CREATE FUNCTION gmm_log_density_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_gmm_log_density_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION gmm_log_density_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for gmm_log_density of a row, so that the row need not be formed.';
CREATE FUNCTION gmm_log_density(model bytea, features anycompatible) RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_gmm_log_density' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION gmm_log_density(model bytea, features anycompatible) IS 'The logarithm of a mixture''s density at a row, in original units.';

CREATE FUNCTION gmm_components(model bytea) RETURNS TABLE (cluster integer, weight float8, mean float8[], covariance float8[])
  AS 'MODULE_PATHNAME', 'pgu_gmm_components' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION gmm_components(model bytea) IS 'Each component''s weight, mean and covariance, in original units.';
CREATE FUNCTION ica_fit_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_ica_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION ica_fit_step(internal, features anycompatible) IS 'Support function of ica_fit.';
CREATE AGGREGATE ica_fit(features anycompatible) (
  SFUNC = ica_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE ica_fit(features anycompatible) IS 'Separates n independent sources, or one for each independent feature.';
CREATE FUNCTION ica_fit_step(internal, features anycompatible, n bigint) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_ica_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION ica_fit_step(internal, features anycompatible, n bigint) IS 'Support function of ica_fit.';
CREATE AGGREGATE ica_fit(features anycompatible, n bigint) (
  SFUNC = ica_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE ica_fit(features anycompatible, n bigint) IS 'Separates n independent sources, or one for each independent feature.';
CREATE FUNCTION ica_fit_step(internal, features anycompatible, n bigint, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_ica_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION ica_fit_step(internal, features anycompatible, n bigint, options jsonb) IS 'Support function of ica_fit.';
CREATE AGGREGATE ica_fit(features anycompatible, n bigint, options jsonb) (
  SFUNC = ica_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE ica_fit(features anycompatible, n bigint, options jsonb) IS 'Separates n independent sources, or one for each independent feature.';
CREATE FUNCTION ica_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_ica_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION ica_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) IS 'Support function of ica_fit.';
CREATE AGGREGATE ica_fit(features anycompatible, n bigint, options jsonb, weight float8) (
  SFUNC = ica_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE ica_fit(features anycompatible, n bigint, options jsonb, weight float8) IS 'Separates n independent sources, or one for each independent feature.';

CREATE FUNCTION ica_project_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_ica_project_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION ica_project_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for ica_project of a row, so that the row need not be formed.';
CREATE FUNCTION ica_project(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_ica_project' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION ica_project(model bytea, features anycompatible) IS 'A row''s sources, each with variance 1.';

CREATE FUNCTION ica_reconstruct(model bytea, projected float8[]) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_ica_reconstruct' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION ica_reconstruct(model bytea, projected float8[]) IS 'The features, in original units, that these sources mix into.';

CREATE FUNCTION ica_components(model bytea) RETURNS TABLE (component integer, loadings float8[])
  AS 'MODULE_PATHNAME', 'pgu_ica_components' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION ica_components(model bytea) IS 'How much of each source goes into each feature.';
CREATE TYPE label_keywords AS (label text, keywords text[]);
COMMENT ON TYPE label_keywords IS 'A label, and the words that set it apart: an element of the result of keywords_agg.';

CREATE FUNCTION keywords_agg_final(internal) RETURNS label_keywords[]
  AS 'MODULE_PATHNAME', 'pgu_keywords_agg_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION keywords_agg_final(internal) IS 'Support function of keywords_agg.';
CREATE FUNCTION keywords_agg_step(internal, label anyelement, body text) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_keywords_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION keywords_agg_step(internal, label anyelement, body text) IS 'Support function of keywords_agg.';
CREATE AGGREGATE keywords_agg(label anyelement, body text) (
  SFUNC = keywords_agg_step, STYPE = internal, PARALLEL = SAFE, FINALFUNC = keywords_agg_final
);
COMMENT ON AGGREGATE keywords_agg(label anyelement, body text) IS 'For each label, the words that set its texts apart from the others, strongest first.';
CREATE FUNCTION keywords_agg_step(internal, label anyelement, body text, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_keywords_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION keywords_agg_step(internal, label anyelement, body text, options jsonb) IS 'Support function of keywords_agg.';
CREATE AGGREGATE keywords_agg(label anyelement, body text, options jsonb) (
  SFUNC = keywords_agg_step, STYPE = internal, PARALLEL = SAFE, FINALFUNC = keywords_agg_final
);
COMMENT ON AGGREGATE keywords_agg(label anyelement, body text, options jsonb) IS 'For each label, the words that set its texts apart from the others, strongest first.';
CREATE FUNCTION kmeans_agg_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_kmeans_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION kmeans_agg_step(internal, features anycompatible) IS 'Support function of kmeans_agg.';
CREATE AGGREGATE kmeans_agg(features anycompatible) (
  SFUNC = kmeans_agg_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE kmeans_agg(features anycompatible) IS 'Fits k-means with n clusters, or chooses n.';
CREATE FUNCTION kmeans_agg_step(internal, features anycompatible, n bigint) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_kmeans_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION kmeans_agg_step(internal, features anycompatible, n bigint) IS 'Support function of kmeans_agg.';
CREATE AGGREGATE kmeans_agg(features anycompatible, n bigint) (
  SFUNC = kmeans_agg_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE kmeans_agg(features anycompatible, n bigint) IS 'Fits k-means with n clusters, or chooses n.';
CREATE FUNCTION kmeans_agg_step(internal, features anycompatible, n bigint, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_kmeans_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION kmeans_agg_step(internal, features anycompatible, n bigint, options jsonb) IS 'Support function of kmeans_agg.';
CREATE AGGREGATE kmeans_agg(features anycompatible, n bigint, options jsonb) (
  SFUNC = kmeans_agg_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE kmeans_agg(features anycompatible, n bigint, options jsonb) IS 'Fits k-means with n clusters, or chooses n.';
CREATE FUNCTION kmeans_agg_step(internal, features anycompatible, n bigint, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_kmeans_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION kmeans_agg_step(internal, features anycompatible, n bigint, options jsonb, weight float8) IS 'Support function of kmeans_agg.';
CREATE AGGREGATE kmeans_agg(features anycompatible, n bigint, options jsonb, weight float8) (
  SFUNC = kmeans_agg_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE kmeans_agg(features anycompatible, n bigint, options jsonb, weight float8) IS 'Fits k-means with n clusters, or chooses n.';
-- Aggregates over any labels.

CREATE FUNCTION silhouette_agg_final(internal) RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_silhouette_agg_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION silhouette_agg_final(internal) IS 'Support function of silhouette_agg.';
CREATE FUNCTION silhouette_agg_step(internal, features anycompatible, label anyelement) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_silhouette_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION silhouette_agg_step(internal, features anycompatible, label anyelement) IS 'Support function of silhouette_agg.';
CREATE AGGREGATE silhouette_agg(features anycompatible, label anyelement) (
  SFUNC = silhouette_agg_step, STYPE = internal, PARALLEL = SAFE, FINALFUNC = silhouette_agg_final
);
COMMENT ON AGGREGATE silhouette_agg(features anycompatible, label anyelement) IS 'The mean silhouette of labelled rows, from -1 to 1; of a sample past 10,000 different rows.';
CREATE FUNCTION silhouette_agg_step(internal, features anycompatible, label anyelement, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_silhouette_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION silhouette_agg_step(internal, features anycompatible, label anyelement, options jsonb) IS 'Support function of silhouette_agg.';
CREATE AGGREGATE silhouette_agg(features anycompatible, label anyelement, options jsonb) (
  SFUNC = silhouette_agg_step, STYPE = internal, PARALLEL = SAFE, FINALFUNC = silhouette_agg_final
);
COMMENT ON AGGREGATE silhouette_agg(features anycompatible, label anyelement, options jsonb) IS 'The mean silhouette of labelled rows, from -1 to 1; of a sample past 10,000 different rows.';

CREATE FUNCTION adjusted_rand_agg_final(internal) RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_adjusted_rand_agg_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION adjusted_rand_agg_final(internal) IS 'Support function of adjusted_rand_agg.';
CREATE FUNCTION adjusted_rand_agg_step(internal, label_a anycompatible, label_b anyelement) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_adjusted_rand_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION adjusted_rand_agg_step(internal, label_a anycompatible, label_b anyelement) IS 'Support function of adjusted_rand_agg.';
CREATE AGGREGATE adjusted_rand_agg(label_a anycompatible, label_b anyelement) (
  SFUNC = adjusted_rand_agg_step, STYPE = internal, PARALLEL = SAFE, FINALFUNC = adjusted_rand_agg_final
);
COMMENT ON AGGREGATE adjusted_rand_agg(label_a anycompatible, label_b anyelement) IS 'The adjusted Rand index of two labellings: 1 if they agree, about 0 by chance.';
CREATE FUNCTION isomap_fit_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_isomap_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION isomap_fit_step(internal, features anycompatible) IS 'Support function of isomap_fit.';
CREATE AGGREGATE isomap_fit(features anycompatible) (
  SFUNC = isomap_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE isomap_fit(features anycompatible) IS 'Flattens curved data into n dimensions, 2 by default, keeping distances along it.';
CREATE FUNCTION isomap_fit_step(internal, features anycompatible, n bigint) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_isomap_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION isomap_fit_step(internal, features anycompatible, n bigint) IS 'Support function of isomap_fit.';
CREATE AGGREGATE isomap_fit(features anycompatible, n bigint) (
  SFUNC = isomap_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE isomap_fit(features anycompatible, n bigint) IS 'Flattens curved data into n dimensions, 2 by default, keeping distances along it.';
CREATE FUNCTION isomap_fit_step(internal, features anycompatible, n bigint, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_isomap_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION isomap_fit_step(internal, features anycompatible, n bigint, options jsonb) IS 'Support function of isomap_fit.';
CREATE AGGREGATE isomap_fit(features anycompatible, n bigint, options jsonb) (
  SFUNC = isomap_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE isomap_fit(features anycompatible, n bigint, options jsonb) IS 'Flattens curved data into n dimensions, 2 by default, keeping distances along it.';
CREATE FUNCTION isomap_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_isomap_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION isomap_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) IS 'Support function of isomap_fit.';
CREATE AGGREGATE isomap_fit(features anycompatible, n bigint, options jsonb, weight float8) (
  SFUNC = isomap_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE isomap_fit(features anycompatible, n bigint, options jsonb, weight float8) IS 'Flattens curved data into n dimensions, 2 by default, keeping distances along it.';

CREATE FUNCTION isomap_project_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_isomap_project_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION isomap_project_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for isomap_project of a row, so that the row need not be formed.';
CREATE FUNCTION isomap_project(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_isomap_project' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION isomap_project(model bytea, features anycompatible) IS 'A row''s coordinates in an Isomap model.';

CREATE FUNCTION lle_fit_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_lle_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION lle_fit_step(internal, features anycompatible) IS 'Support function of lle_fit.';
CREATE AGGREGATE lle_fit(features anycompatible) (
  SFUNC = lle_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE lle_fit(features anycompatible) IS 'Flattens curved data into n dimensions, 2 by default, keeping each row''s place among its neighbors.';
CREATE FUNCTION lle_fit_step(internal, features anycompatible, n bigint) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_lle_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION lle_fit_step(internal, features anycompatible, n bigint) IS 'Support function of lle_fit.';
CREATE AGGREGATE lle_fit(features anycompatible, n bigint) (
  SFUNC = lle_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE lle_fit(features anycompatible, n bigint) IS 'Flattens curved data into n dimensions, 2 by default, keeping each row''s place among its neighbors.';
CREATE FUNCTION lle_fit_step(internal, features anycompatible, n bigint, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_lle_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION lle_fit_step(internal, features anycompatible, n bigint, options jsonb) IS 'Support function of lle_fit.';
CREATE AGGREGATE lle_fit(features anycompatible, n bigint, options jsonb) (
  SFUNC = lle_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE lle_fit(features anycompatible, n bigint, options jsonb) IS 'Flattens curved data into n dimensions, 2 by default, keeping each row''s place among its neighbors.';
CREATE FUNCTION lle_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_lle_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION lle_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) IS 'Support function of lle_fit.';
CREATE AGGREGATE lle_fit(features anycompatible, n bigint, options jsonb, weight float8) (
  SFUNC = lle_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE lle_fit(features anycompatible, n bigint, options jsonb, weight float8) IS 'Flattens curved data into n dimensions, 2 by default, keeping each row''s place among its neighbors.';

CREATE FUNCTION lle_project_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_lle_project_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION lle_project_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for lle_project of a row, so that the row need not be formed.';
CREATE FUNCTION lle_project(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_lle_project' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION lle_project(model bytea, features anycompatible) IS 'A row''s coordinates in a locally linear embedding.';
-- Window functions on the distances between a partition's rows.

CREATE FUNCTION nearest_neighbors(id anyelement, features anycompatible, k bigint) RETURNS anyarray
  AS 'MODULE_PATHNAME', 'pgu_nearest_neighbors' LANGUAGE C IMMUTABLE PARALLEL SAFE WINDOW;
COMMENT ON FUNCTION nearest_neighbors(id anyelement, features anycompatible, k bigint) IS 'The ids of the k nearest other rows of the partition, nearest first.';

CREATE FUNCTION nearest_neighbors(id anyelement, features anycompatible, k bigint, options jsonb) RETURNS anyarray
  AS 'MODULE_PATHNAME', 'pgu_nearest_neighbors' LANGUAGE C IMMUTABLE PARALLEL SAFE WINDOW;
COMMENT ON FUNCTION nearest_neighbors(id anyelement, features anycompatible, k bigint, options jsonb) IS 'The ids of the k nearest other rows of the partition, nearest first.';

CREATE FUNCTION duplicate_group(features anycompatible, radius float8) RETURNS bigint
  AS 'MODULE_PATHNAME', 'pgu_duplicate_group' LANGUAGE C IMMUTABLE PARALLEL SAFE WINDOW;
COMMENT ON FUNCTION duplicate_group(features anycompatible, radius float8) IS 'A number shared by rows that a chain of steps within the radius connects; NULL for a row with no twin.';

CREATE FUNCTION duplicate_group(features anycompatible, radius float8, options jsonb) RETURNS bigint
  AS 'MODULE_PATHNAME', 'pgu_duplicate_group' LANGUAGE C IMMUTABLE PARALLEL SAFE WINDOW;
COMMENT ON FUNCTION duplicate_group(features anycompatible, radius float8, options jsonb) IS 'A number shared by rows that a chain of steps within the radius connects; NULL for a row with no twin.';
CREATE FUNCTION pca_fit_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_pca_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION pca_fit_step(internal, features anycompatible) IS 'Support function of pca_fit.';
CREATE AGGREGATE pca_fit(features anycompatible) (
  SFUNC = pca_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final,
  COMBINEFUNC = fit_combine, SERIALFUNC = fit_serialize, DESERIALFUNC = fit_deserialize
);
COMMENT ON AGGREGATE pca_fit(features anycompatible) IS 'Fits n principal components, or as many as keep 99% of the variance.';
CREATE FUNCTION pca_fit_step(internal, features anycompatible, n bigint) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_pca_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION pca_fit_step(internal, features anycompatible, n bigint) IS 'Support function of pca_fit.';
CREATE AGGREGATE pca_fit(features anycompatible, n bigint) (
  SFUNC = pca_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final,
  COMBINEFUNC = fit_combine, SERIALFUNC = fit_serialize, DESERIALFUNC = fit_deserialize
);
COMMENT ON AGGREGATE pca_fit(features anycompatible, n bigint) IS 'Fits n principal components, or as many as keep 99% of the variance.';
CREATE FUNCTION pca_fit_step(internal, features anycompatible, n bigint, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_pca_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION pca_fit_step(internal, features anycompatible, n bigint, options jsonb) IS 'Support function of pca_fit.';
CREATE AGGREGATE pca_fit(features anycompatible, n bigint, options jsonb) (
  SFUNC = pca_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final,
  COMBINEFUNC = fit_combine, SERIALFUNC = fit_serialize, DESERIALFUNC = fit_deserialize
);
COMMENT ON AGGREGATE pca_fit(features anycompatible, n bigint, options jsonb) IS 'Fits n principal components, or as many as keep 99% of the variance.';
CREATE FUNCTION pca_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_pca_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION pca_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) IS 'Support function of pca_fit.';
CREATE AGGREGATE pca_fit(features anycompatible, n bigint, options jsonb, weight float8) (
  SFUNC = pca_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final,
  COMBINEFUNC = fit_combine, SERIALFUNC = fit_serialize, DESERIALFUNC = fit_deserialize
);
COMMENT ON AGGREGATE pca_fit(features anycompatible, n bigint, options jsonb, weight float8) IS 'Fits n principal components, or as many as keep 99% of the variance.';

CREATE FUNCTION pca_project_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_pca_project_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION pca_project_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for pca_project of a row, so that the row need not be formed.';
CREATE FUNCTION pca_project(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_pca_project' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION pca_project(model bytea, features anycompatible) IS 'A row''s scores on the principal components.';

CREATE FUNCTION pca_reconstruct(model bytea, projected float8[]) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_pca_reconstruct' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10 SUPPORT scorer_support;
COMMENT ON FUNCTION pca_reconstruct(model bytea, projected float8[]) IS 'The features, in original units, that these scores stand for.';

CREATE FUNCTION pca_components(model bytea) RETURNS TABLE (component integer, variance float8, variance_ratio float8, cumulative_ratio float8, loadings float8[])
  AS 'MODULE_PATHNAME', 'pgu_pca_components' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION pca_components(model bytea) IS 'Each principal component''s variance and loadings.';

CREATE FUNCTION component_loadings(model bytea) RETURNS TABLE (component integer, feature text, loading float8)
  AS 'MODULE_PATHNAME', 'pgu_component_loadings' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION component_loadings(model bytea) IS 'The loading of each feature on each component, for PCA, factors and ICA.';
-- Pictures, as SVG text.

CREATE FUNCTION model_plot(model bytea) RETURNS text
  AS 'MODULE_PATHNAME', 'pgu_model_plot' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION model_plot(model bytea) IS 'Draws a model as SVG: the kind of plot that suits it.';

CREATE FUNCTION model_plot(model bytea, kind text) RETURNS text
  AS 'MODULE_PATHNAME', 'pgu_model_plot' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION model_plot(model bytea, kind text) IS 'Draws a model as SVG. The kind is profile, tree, elbow, scree or loadings.';

CREATE FUNCTION model_plot(model bytea, kind text, options jsonb) RETURNS text
  AS 'MODULE_PATHNAME', 'pgu_model_plot' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION model_plot(model bytea, kind text, options jsonb) IS 'Draws a model as SVG, with the options title, x_label, y_label, width and height. A NULL kind is the one that suits it.';

CREATE FUNCTION scatter_plot_final(internal) RETURNS text
  AS 'MODULE_PATHNAME', 'pgu_scatter_plot_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION scatter_plot_final(internal) IS 'Support function of scatter_plot.';
CREATE FUNCTION scatter_plot_step(internal, x float8, y float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_scatter_plot_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION scatter_plot_step(internal, x float8, y float8) IS 'Support function of scatter_plot.';
CREATE AGGREGATE scatter_plot(x float8, y float8) (
  SFUNC = scatter_plot_step, STYPE = internal, PARALLEL = SAFE, FINALFUNC = scatter_plot_final
);
COMMENT ON AGGREGATE scatter_plot(x float8, y float8) IS 'Draws points as SVG, with a color for each label; a sample past 10,000 different ones.';
CREATE FUNCTION scatter_plot_step(internal, x float8, y float8, label anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_scatter_plot_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION scatter_plot_step(internal, x float8, y float8, label anycompatible) IS 'Support function of scatter_plot.';
CREATE AGGREGATE scatter_plot(x float8, y float8, label anycompatible) (
  SFUNC = scatter_plot_step, STYPE = internal, PARALLEL = SAFE, FINALFUNC = scatter_plot_final
);
COMMENT ON AGGREGATE scatter_plot(x float8, y float8, label anycompatible) IS 'Draws points as SVG, with a color for each label; a sample past 10,000 different ones.';
CREATE FUNCTION scatter_plot_step(internal, x float8, y float8, label anycompatible, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_scatter_plot_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION scatter_plot_step(internal, x float8, y float8, label anycompatible, options jsonb) IS 'Support function of scatter_plot.';
CREATE AGGREGATE scatter_plot(x float8, y float8, label anycompatible, options jsonb) (
  SFUNC = scatter_plot_step, STYPE = internal, PARALLEL = SAFE, FINALFUNC = scatter_plot_final
);
COMMENT ON AGGREGATE scatter_plot(x float8, y float8, label anycompatible, options jsonb) IS 'Draws points as SVG, with a color for each label; a sample past 10,000 different ones.';

-- How a label is printed can depend on settings such as DateStyle.
ALTER FUNCTION scatter_plot_step(internal, float8, float8, anycompatible) STABLE;
ALTER FUNCTION scatter_plot_step(internal, float8, float8, anycompatible, jsonb) STABLE;
CREATE TYPE label_rule AS (label text, rule text, precision float8, recall float8);
COMMENT ON TYPE label_rule IS 'A label, a SQL predicate that picks its rows, and how well it does: an element of the result of rules_agg.';

CREATE FUNCTION rules_agg_final(internal) RETURNS label_rule[]
  AS 'MODULE_PATHNAME', 'pgu_rules_agg_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION rules_agg_final(internal) IS 'Support function of rules_agg.';
CREATE FUNCTION rules_agg_step(internal, features anycompatible, label anyelement) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_rules_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION rules_agg_step(internal, features anycompatible, label anyelement) IS 'Support function of rules_agg.';
CREATE AGGREGATE rules_agg(features anycompatible, label anyelement) (
  SFUNC = rules_agg_step, STYPE = internal, PARALLEL = SAFE, FINALFUNC = rules_agg_final
);
COMMENT ON AGGREGATE rules_agg(features anycompatible, label anyelement) IS 'For each label, a short predicate on the columns of the row that is ready for a WHERE clause.';
CREATE FUNCTION rules_agg_step(internal, features anycompatible, label anyelement, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_rules_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION rules_agg_step(internal, features anycompatible, label anyelement, options jsonb) IS 'Support function of rules_agg.';
CREATE AGGREGATE rules_agg(features anycompatible, label anyelement, options jsonb) (
  SFUNC = rules_agg_step, STYPE = internal, PARALLEL = SAFE, FINALFUNC = rules_agg_final
);
COMMENT ON AGGREGATE rules_agg(features anycompatible, label anyelement, options jsonb) IS 'For each label, a short predicate on the columns of the row that is ready for a WHERE clause.';
CREATE FUNCTION feature_sketch_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_feature_sketch_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION feature_sketch_step(internal, features anycompatible) IS 'Support function of feature_sketch.';
CREATE AGGREGATE feature_sketch(features anycompatible) (
  SFUNC = feature_sketch_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final,
  COMBINEFUNC = fit_combine, SERIALFUNC = fit_serialize, DESERIALFUNC = fit_deserialize
);
COMMENT ON AGGREGATE feature_sketch(features anycompatible) IS 'Summarizes rows, or merges sketches, into a bounded value that every fit takes in place of features.';
CREATE FUNCTION feature_sketch_step(internal, features anycompatible, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_feature_sketch_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION feature_sketch_step(internal, features anycompatible, options jsonb) IS 'Support function of feature_sketch.';
CREATE AGGREGATE feature_sketch(features anycompatible, options jsonb) (
  SFUNC = feature_sketch_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final,
  COMBINEFUNC = fit_combine, SERIALFUNC = fit_serialize, DESERIALFUNC = fit_deserialize
);
COMMENT ON AGGREGATE feature_sketch(features anycompatible, options jsonb) IS 'Summarizes rows, or merges sketches, into a bounded value that every fit takes in place of features.';
CREATE FUNCTION feature_sketch_step(internal, features anycompatible, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_feature_sketch_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION feature_sketch_step(internal, features anycompatible, options jsonb, weight float8) IS 'Support function of feature_sketch.';
CREATE AGGREGATE feature_sketch(features anycompatible, options jsonb, weight float8) (
  SFUNC = feature_sketch_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final,
  COMBINEFUNC = fit_combine, SERIALFUNC = fit_serialize, DESERIALFUNC = fit_deserialize
);
COMMENT ON AGGREGATE feature_sketch(features anycompatible, options jsonb, weight float8) IS 'Summarizes rows, or merges sketches, into a bounded value that every fit takes in place of features.';
CREATE FUNCTION spectral_fit_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_spectral_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION spectral_fit_step(internal, features anycompatible) IS 'Support function of spectral_fit.';
CREATE AGGREGATE spectral_fit(features anycompatible) (
  SFUNC = spectral_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE spectral_fit(features anycompatible) IS 'Cuts the neighbor graph into n clusters of any shape, or chooses n by the largest eigengap.';
CREATE FUNCTION spectral_fit_step(internal, features anycompatible, n bigint) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_spectral_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION spectral_fit_step(internal, features anycompatible, n bigint) IS 'Support function of spectral_fit.';
CREATE AGGREGATE spectral_fit(features anycompatible, n bigint) (
  SFUNC = spectral_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE spectral_fit(features anycompatible, n bigint) IS 'Cuts the neighbor graph into n clusters of any shape, or chooses n by the largest eigengap.';
CREATE FUNCTION spectral_fit_step(internal, features anycompatible, n bigint, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_spectral_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION spectral_fit_step(internal, features anycompatible, n bigint, options jsonb) IS 'Support function of spectral_fit.';
CREATE AGGREGATE spectral_fit(features anycompatible, n bigint, options jsonb) (
  SFUNC = spectral_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE spectral_fit(features anycompatible, n bigint, options jsonb) IS 'Cuts the neighbor graph into n clusters of any shape, or chooses n by the largest eigengap.';
CREATE FUNCTION spectral_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_spectral_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION spectral_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) IS 'Support function of spectral_fit.';
CREATE AGGREGATE spectral_fit(features anycompatible, n bigint, options jsonb, weight float8) (
  SFUNC = spectral_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE spectral_fit(features anycompatible, n bigint, options jsonb, weight float8) IS 'Cuts the neighbor graph into n clusters of any shape, or chooses n by the largest eigengap.';
CREATE FUNCTION topic_fit_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_topic_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION topic_fit_step(internal, features anycompatible) IS 'Support function of topic_fit.';
CREATE AGGREGATE topic_fit(features anycompatible) (
  SFUNC = topic_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE topic_fit(features anycompatible) IS 'Finds nested levels of topics among embeddings, with n topics at the default level, or chooses n. Every row gets a topic.';
CREATE FUNCTION topic_fit_step(internal, features anycompatible, n bigint) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_topic_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION topic_fit_step(internal, features anycompatible, n bigint) IS 'Support function of topic_fit.';
CREATE AGGREGATE topic_fit(features anycompatible, n bigint) (
  SFUNC = topic_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE topic_fit(features anycompatible, n bigint) IS 'Finds nested levels of topics among embeddings, with n topics at the default level, or chooses n. Every row gets a topic.';
CREATE FUNCTION topic_fit_step(internal, features anycompatible, n bigint, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_topic_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION topic_fit_step(internal, features anycompatible, n bigint, options jsonb) IS 'Support function of topic_fit.';
CREATE AGGREGATE topic_fit(features anycompatible, n bigint, options jsonb) (
  SFUNC = topic_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE topic_fit(features anycompatible, n bigint, options jsonb) IS 'Finds nested levels of topics among embeddings, with n topics at the default level, or chooses n. Every row gets a topic.';
CREATE FUNCTION topic_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_topic_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION topic_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) IS 'Support function of topic_fit.';
CREATE AGGREGATE topic_fit(features anycompatible, n bigint, options jsonb, weight float8) (
  SFUNC = topic_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE topic_fit(features anycompatible, n bigint, options jsonb, weight float8) IS 'Finds nested levels of topics among embeddings, with n topics at the default level, or chooses n. Every row gets a topic.';
CREATE FUNCTION umap_fit_step(internal, features anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_umap_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION umap_fit_step(internal, features anycompatible) IS 'Support function of umap_fit.';
CREATE AGGREGATE umap_fit(features anycompatible) (
  SFUNC = umap_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE umap_fit(features anycompatible) IS 'Draws a map of the rows in n dimensions, 2 by default, on which similar rows lie together.';
CREATE FUNCTION umap_fit_step(internal, features anycompatible, n bigint) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_umap_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION umap_fit_step(internal, features anycompatible, n bigint) IS 'Support function of umap_fit.';
CREATE AGGREGATE umap_fit(features anycompatible, n bigint) (
  SFUNC = umap_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE umap_fit(features anycompatible, n bigint) IS 'Draws a map of the rows in n dimensions, 2 by default, on which similar rows lie together.';
CREATE FUNCTION umap_fit_step(internal, features anycompatible, n bigint, options jsonb) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_umap_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION umap_fit_step(internal, features anycompatible, n bigint, options jsonb) IS 'Support function of umap_fit.';
CREATE AGGREGATE umap_fit(features anycompatible, n bigint, options jsonb) (
  SFUNC = umap_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE umap_fit(features anycompatible, n bigint, options jsonb) IS 'Draws a map of the rows in n dimensions, 2 by default, on which similar rows lie together.';
CREATE FUNCTION umap_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_umap_fit_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION umap_fit_step(internal, features anycompatible, n bigint, options jsonb, weight float8) IS 'Support function of umap_fit.';
CREATE AGGREGATE umap_fit(features anycompatible, n bigint, options jsonb, weight float8) (
  SFUNC = umap_fit_step, STYPE = internal, PARALLEL = SAFE, SSPACE = 1024, FINALFUNC = fit_final
);
COMMENT ON AGGREGATE umap_fit(features anycompatible, n bigint, options jsonb, weight float8) IS 'Draws a map of the rows in n dimensions, 2 by default, on which similar rows lie together.';

CREATE FUNCTION umap_project_of_columns(model bytea, names text[], VARIADIC columns "any") RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_umap_project_of_columns' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION umap_project_of_columns(model bytea, names text[], VARIADIC columns "any") IS 'What the planner calls for umap_project of a row, so that the row need not be formed.';
CREATE FUNCTION umap_project(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_umap_project' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 1000 SUPPORT scorer_support;
COMMENT ON FUNCTION umap_project(model bytea, features anycompatible) IS 'A row''s coordinates on a map from umap_fit.';
