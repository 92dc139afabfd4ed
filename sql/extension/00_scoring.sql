-- What all scorers share.

@function scorer_support(internal) internal
Planner support function of the scorers.
