-- What all fitting aggregates share.

@internal fit_final(internal) bytea
Support function of the fitting aggregates.

@internal fit_combine(internal, internal) internal
Support function of the aggregates that run in parallel.

@function fit_serialize(internal) bytea
Support function of the aggregates that run in parallel.

@function fit_deserialize(bytea, internal) internal
Support function of the aggregates that run in parallel.

@function model_info(model bytea) jsonb
Describes a model or a sketch: its method, size, features, fit and options.
