@aggregate feature_sketch merged features:anycompatible options:jsonb? weight:float8?
Summarizes rows, or merges sketches, into a bounded value that every fit takes in place of features.
