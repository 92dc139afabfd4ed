@aggregate gmm_fit rows features:anycompatible n:bigint? options:jsonb? weight:float8?
Fits a Gaussian mixture with n components, or chooses n by BIC.

@scorer cluster_probabilities(model bytea, features anycompatible) float8[]
The probability of each component of a mixture for a row.

@scorer gmm_log_density(model bytea, features anycompatible) float8
The logarithm of a mixture's density at a row, in original units.

@function gmm_components(model bytea) TABLE (cluster integer, weight float8, mean float8[], covariance float8[])
Each component's weight, mean and covariance, in original units.
