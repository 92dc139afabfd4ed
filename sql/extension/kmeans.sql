@aggregate kmeans_agg rows features:anycompatible n:bigint? options:jsonb? weight:float8?
Fits k-means with n clusters, or chooses n.
