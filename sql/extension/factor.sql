@aggregate factor_fit merged features:anycompatible n:bigint? options:jsonb? weight:float8?
Fits n factors by maximum likelihood, or chooses n by BIC.

@scorer factor_project(model bytea, features anycompatible) float8[]
A row's expected factor scores.

@function factor_reconstruct(model bytea, projected float8[]) float8[] | STRICT COST 10 SUPPORT scorer_support
The features, in original units, that these factor scores stand for.

@function factor_components(model bytea) TABLE (component integer, loadings float8[])
Each factor's loadings.
