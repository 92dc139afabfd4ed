-- Pictures, as SVG text.

@function model_plot(model bytea) text
Draws a model as SVG: a profile of its clusters, or a scree plot of its components.

@function model_plot(model bytea, kind text) text
Draws a model as SVG. The kind is profile, elbow or scree.

@aggregate scatter_plot text x:float8 y:float8 label:anycompatible?
Draws points as SVG, with a color and a shape for each label; a sample past 10,000 different ones.

-- How a label is printed can depend on settings such as DateStyle.
ALTER FUNCTION scatter_plot_step(internal, float8, float8, anycompatible) STABLE;
