@aggregate pca_fit merged features:anycompatible n:bigint? options:jsonb? weight:float8?
Fits n principal components, or as many as keep 99% of the variance.

@scorer pca_project(model bytea, features anycompatible) float8[]
A row's scores on the principal components.

@function pca_reconstruct(model bytea, projected float8[]) float8[] | STRICT COST 10 SUPPORT scorer_support
The features, in original units, that these scores stand for.

@function pca_components(model bytea) TABLE (component integer, variance float8, variance_ratio float8, cumulative_ratio float8, loadings float8[])
Each principal component's variance and loadings.

@function component_loadings(model bytea) TABLE (component integer, feature text, loading float8)
The loading of each feature on each component, for PCA, factors and ICA.
