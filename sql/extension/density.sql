@aggregate hdbscan_fit rows features:anycompatible n:bigint? options:jsonb? weight:float8?
Finds dense clusters of at least n rows with HDBSCAN, and leaves the other rows as noise.

@aggregate dbscan_fit rows features:anycompatible n:float8? options:jsonb? weight:float8?
Finds dense clusters with DBSCAN, within the radius n or a chosen one, and leaves the other rows as noise.
