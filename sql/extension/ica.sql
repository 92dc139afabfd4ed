@aggregate ica_fit rows features:anycompatible n:bigint? options:jsonb? weight:float8?
Separates n independent sources, or one for each independent feature.

@scorer ica_project(model bytea, features anycompatible) float8[]
A row's sources, each with variance 1.

@function ica_reconstruct(model bytea, projected float8[]) float8[] | STRICT COST 10 SUPPORT scorer_support
The features, in original units, that these sources mix into.

@function ica_components(model bytea) TABLE (component integer, loadings float8[])
How much of each source goes into each feature.
