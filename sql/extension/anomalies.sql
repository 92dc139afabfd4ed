@scorer anomaly_score(model bytea, features anycompatible) float8
How strange a row is: its distance to the nearest center, minus its log density, or its distance in the deviations of a linear model.

@scorer anomaly_percentile(model bytea, features anycompatible) float8
The share of training rows with a lower anomaly score, for k-means and mixtures.
