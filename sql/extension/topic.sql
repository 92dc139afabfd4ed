@aggregate topic_fit rows features:anycompatible n:bigint? options:jsonb? weight:float8?
Finds nested levels of topics among embeddings, with n topics at the default level, or chooses n. Every row gets a topic.
