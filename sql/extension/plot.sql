-- Pictures, as SVG text.

@function model_plot(model bytea) text
Draws a model as SVG: a profile of its clusters, or a scree plot of its components.

@function model_plot(model bytea, kind text) text
Draws a model as SVG. The kind is profile, elbow or scree.

@internal scatter_plot_step(internal, float8, float8) internal
Support function of scatter_plot.

@internal scatter_plot_step(internal, float8, float8, anycompatible) internal
Support function of scatter_plot.

-- How a label is printed can depend on settings such as DateStyle.
ALTER FUNCTION scatter_plot_step(internal, float8, float8, anycompatible) STABLE;

@internal scatter_plot_final(internal) text
Support function of scatter_plot.

CREATE AGGREGATE scatter_plot(x float8, y float8) (
  SFUNC = scatter_plot_step, STYPE = internal, FINALFUNC = scatter_plot_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE scatter_plot(float8, float8) IS
  'Draws points as SVG; a sample past 10,000 different ones.';

CREATE AGGREGATE scatter_plot(x float8, y float8, label anycompatible) (
  SFUNC = scatter_plot_step, STYPE = internal, FINALFUNC = scatter_plot_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE scatter_plot(float8, float8, anycompatible) IS
  'Draws points as SVG, with a color and a shape for each label; a sample past 10,000 different ones.';
