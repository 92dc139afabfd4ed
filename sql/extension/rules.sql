@type label_rule(label text, rule text, precision float8, recall float8)
A label, a SQL predicate that picks its rows, and how well it does: an element of the result of rules_agg.

@aggregate rules_agg label_rule[] features:anycompatible label:anyelement options:jsonb?
For each label, a short predicate on the columns of the row that is ready for a WHERE clause.
