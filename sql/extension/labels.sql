-- Aggregates over any labels.

@aggregate silhouette_agg float8 features:anycompatible label:anyelement options:jsonb?
The mean silhouette of labelled rows, from -1 to 1; of a sample past 10,000 different rows.

@aggregate adjusted_rand_agg float8 label_a:anycompatible label_b:anyelement
The adjusted Rand index of two labellings: 1 if they agree, about 0 by chance.
