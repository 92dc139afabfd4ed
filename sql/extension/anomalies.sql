@scorer anomaly_score(model bytea, features anycompatible) float8
How strange a row is to the model. Higher is stranger.

@scorer anomaly_percentile(model bytea, features anycompatible) float8
The share of training rows with a lower anomaly score.

@function anomaly_explain(model bytea, features anycompatible) TABLE (feature text, value text, expected text, contribution float8)
Which columns make a row strange: how far its score falls if each holds what the others predict, strongest first.

@aggregate anomaly_fit rows features:anycompatible n:bigint? options:jsonb? weight:float8?
Fits a model for anomaly_score and anomaly_percentile that assumes no clusters. n is unused.

@function impute(model bytea, features anyelement) anyelement
The row or array, with its NULLs predicted from its other values.
