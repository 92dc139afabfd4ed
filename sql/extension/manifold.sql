@aggregate isomap_fit rows features:anycompatible n:bigint? options:jsonb? weight:float8?
Flattens curved data into n dimensions, 2 by default, keeping distances along it.

@scorer isomap_project(model bytea, features anycompatible) float8[]
A row's coordinates in an Isomap model.

@aggregate lle_fit rows features:anycompatible n:bigint? options:jsonb? weight:float8?
Flattens curved data into n dimensions, 2 by default, keeping each row's place among its neighbors.

@scorer lle_project(model bytea, features anycompatible) float8[]
A row's coordinates in a locally linear embedding.
