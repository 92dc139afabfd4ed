-- For every clustering model.

@scorer cluster_assign(model bytea, features anycompatible) integer
The cluster of a row, from 1. 0 is noise, for density models.

@function cluster_assign(model bytea, features anycompatible, level integer) integer | STRICT COST 10 SUPPORT scorer_support
The cluster of a row at one level of a topic model, where 1 is the broadest.

@function cluster_tree(model bytea) TABLE (level integer, cluster integer, parent integer, size bigint, is_default boolean)
The clusters of each level, with their parents in the level before. Only a topic model has more than one level.

@scorer distance_to_center(model bytea, features anycompatible) float8
The distance from a row to the center of its cluster, in the model's scaled space.

@scorer cluster_distances(model bytea, features anycompatible) float8[]
The distance from a row to each center, by cluster number.

@function cluster_explain(model bytea, features anycompatible) TABLE (feature text, value float8, center float8, contribution float8)
Why a row is in its cluster and not in the runner-up, strongest feature first.

@function cluster_centers(model bytea) TABLE (cluster integer, size bigint, share float8, center float8[])
Each cluster's row count, share of the weight, and center in original units.

@function cluster_profile(model bytea) TABLE (cluster integer, feature text, mean float8, stddev float8, overall_mean float8, z float8)
What sets each cluster apart: its mean of each feature, and how many overall deviations that lies from the overall mean.

@function cluster_profile_readable(model bytea) TABLE (cluster integer, feature text, mean float8, stddev float8, overall_mean float8, z float8, mean_text text, overall_text text)
cluster_profile, with the two means also written as dates, times, durations or percentages.

@function cluster_k_scores(model bytea) TABLE (k integer, loss float8, score float8, chosen boolean)
The elbow curve: the loss and the score for each number of clusters that was tried.

@function cluster_stability(model bytea) TABLE (cluster integer, stability float8)
From 0 to 1, how well each cluster comes back in refits on resampled rows. It needs the option stability.

@function cluster_changes(old bytea, new bytea) TABLE (cluster integer, previous integer, status text, share float8, previous_share float8, feature text, shift float8)
Matches the clusters of two models by place, and says which are the same, moved, new or gone.
