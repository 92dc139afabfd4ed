@aggregate spectral_fit rows features:anycompatible n:bigint? options:jsonb? weight:float8?
Cuts the neighbor graph into n clusters of any shape, or chooses n by the largest eigengap.
