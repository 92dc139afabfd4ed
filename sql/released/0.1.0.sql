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
CREATE FUNCTION anomaly_score(model bytea, features anycompatible) RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_anomaly_score' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION anomaly_score(model bytea, features anycompatible) IS 'How strange a row is: its distance to the nearest center, minus its log density, or its reconstruction error.';

CREATE FUNCTION anomaly_percentile(model bytea, features anycompatible) RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_anomaly_percentile' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION anomaly_percentile(model bytea, features anycompatible) IS 'The share of training rows with a lower anomaly score, for k-means and mixtures.';
-- For every clustering model.

CREATE FUNCTION cluster_assign(model bytea, features anycompatible) RETURNS integer
  AS 'MODULE_PATHNAME', 'pgu_cluster_assign' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION cluster_assign(model bytea, features anycompatible) IS 'The cluster of a row, from 1. 0 is noise, for density models.';

CREATE FUNCTION distance_to_center(model bytea, features anycompatible) RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_distance_to_center' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION distance_to_center(model bytea, features anycompatible) IS 'The distance from a row to the center of its cluster, in the model''s scaled space.';

CREATE FUNCTION cluster_distances(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_cluster_distances' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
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

CREATE FUNCTION cluster_k_scores(model bytea) RETURNS TABLE (k integer, loss float8, score float8, chosen boolean)
  AS 'MODULE_PATHNAME', 'pgu_cluster_k_scores' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION cluster_k_scores(model bytea) IS 'The elbow curve: the loss and the score for each number of clusters that was tried.';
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

CREATE FUNCTION factor_project(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_factor_project' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION factor_project(model bytea, features anycompatible) IS 'A row''s expected factor scores.';

CREATE FUNCTION factor_reconstruct(model bytea, projected float8[]) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_factor_reconstruct' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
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

CREATE FUNCTION cluster_probabilities(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_cluster_probabilities' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION cluster_probabilities(model bytea, features anycompatible) IS 'The probability of each component of a mixture for a row.';

CREATE FUNCTION gmm_log_density(model bytea, features anycompatible) RETURNS float8
  AS 'MODULE_PATHNAME', 'pgu_gmm_log_density' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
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

CREATE FUNCTION ica_project(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_ica_project' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION ica_project(model bytea, features anycompatible) IS 'A row''s sources, each with variance 1.';

CREATE FUNCTION ica_reconstruct(model bytea, projected float8[]) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_ica_reconstruct' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION ica_reconstruct(model bytea, projected float8[]) IS 'The features, in original units, that these sources mix into.';

CREATE FUNCTION ica_components(model bytea) RETURNS TABLE (component integer, loadings float8[])
  AS 'MODULE_PATHNAME', 'pgu_ica_components' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION ica_components(model bytea) IS 'How much of each source goes into each feature.';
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

CREATE FUNCTION isomap_project(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_isomap_project' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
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

CREATE FUNCTION lle_project(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_lle_project' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION lle_project(model bytea, features anycompatible) IS 'A row''s coordinates in a locally linear embedding.';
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

CREATE FUNCTION pca_project(model bytea, features anycompatible) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_pca_project' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION pca_project(model bytea, features anycompatible) IS 'A row''s scores on the principal components.';

CREATE FUNCTION pca_reconstruct(model bytea, projected float8[]) RETURNS float8[]
  AS 'MODULE_PATHNAME', 'pgu_pca_reconstruct' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION pca_reconstruct(model bytea, projected float8[]) IS 'The features, in original units, that these scores stand for.';

CREATE FUNCTION pca_components(model bytea) RETURNS TABLE (component integer, variance float8, variance_ratio float8, cumulative_ratio float8, loadings float8[])
  AS 'MODULE_PATHNAME', 'pgu_pca_components' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 100 ROWS 10;
COMMENT ON FUNCTION pca_components(model bytea) IS 'Each principal component''s variance and loadings.';
-- Pictures, as SVG text.

CREATE FUNCTION model_plot(model bytea) RETURNS text
  AS 'MODULE_PATHNAME', 'pgu_model_plot' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION model_plot(model bytea) IS 'Draws a model as SVG: a profile of its clusters, or a scree plot of its components.';

CREATE FUNCTION model_plot(model bytea, kind text) RETURNS text
  AS 'MODULE_PATHNAME', 'pgu_model_plot' LANGUAGE C IMMUTABLE PARALLEL SAFE STRICT COST 10;
COMMENT ON FUNCTION model_plot(model bytea, kind text) IS 'Draws a model as SVG. The kind is profile, elbow or scree.';

CREATE FUNCTION scatter_plot_final(internal) RETURNS text
  AS 'MODULE_PATHNAME', 'pgu_scatter_plot_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION scatter_plot_final(internal) IS 'Support function of scatter_plot.';
CREATE FUNCTION scatter_plot_step(internal, x float8, y float8) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_scatter_plot_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION scatter_plot_step(internal, x float8, y float8) IS 'Support function of scatter_plot.';
CREATE AGGREGATE scatter_plot(x float8, y float8) (
  SFUNC = scatter_plot_step, STYPE = internal, PARALLEL = SAFE, FINALFUNC = scatter_plot_final
);
COMMENT ON AGGREGATE scatter_plot(x float8, y float8) IS 'Draws points as SVG, with a color and a shape for each label; a sample past 10,000 different ones.';
CREATE FUNCTION scatter_plot_step(internal, x float8, y float8, label anycompatible) RETURNS internal
  AS 'MODULE_PATHNAME', 'pgu_scatter_plot_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION scatter_plot_step(internal, x float8, y float8, label anycompatible) IS 'Support function of scatter_plot.';
CREATE AGGREGATE scatter_plot(x float8, y float8, label anycompatible) (
  SFUNC = scatter_plot_step, STYPE = internal, PARALLEL = SAFE, FINALFUNC = scatter_plot_final
);
COMMENT ON AGGREGATE scatter_plot(x float8, y float8, label anycompatible) IS 'Draws points as SVG, with a color and a shape for each label; a sample past 10,000 different ones.';

-- How a label is printed can depend on settings such as DateStyle.
ALTER FUNCTION scatter_plot_step(internal, float8, float8, anycompatible) STABLE;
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
