@aggregate umap_fit rows features:anycompatible n:bigint? options:jsonb? weight:float8?
Draws a map of the rows in n dimensions, 2 by default, on which similar rows lie together.

@scorer umap_project(model bytea, features anycompatible) float8[] | STRICT COST 1000
A row's coordinates on a map from umap_fit.
