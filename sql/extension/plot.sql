-- Pictures, as SVG text.

@function model_plot(model bytea) text
Draws a model as SVG: the kind of plot that suits it.

@function model_plot(model bytea, kind text) text
Draws a model as SVG. The kind is profile, tree, elbow, scree or loadings.

@function model_plot(model bytea, kind text, options jsonb) text | COST 10
Draws a model as SVG, with the options title, x_label, y_label, width and height. A NULL kind is the one that suits it.

@aggregate scatter_plot text x:float8 y:float8 label:anycompatible? options:jsonb?
Draws points as SVG, with a color for each label; a sample past 10,000 different ones.

-- How a label is printed can depend on settings such as DateStyle.
ALTER FUNCTION scatter_plot_step(internal, float8, float8, anycompatible) STABLE;
ALTER FUNCTION scatter_plot_step(internal, float8, float8, anycompatible, jsonb) STABLE;
