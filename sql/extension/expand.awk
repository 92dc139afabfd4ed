# Joins the topic files into the install script, and expands these lines:
#
#   @aggregate NAME STATE ARGUMENT...     an aggregate in each of its forms; the next line is its comment
#   @function NAME(ARGUMENTS) RESULT      an immutable C function; the next line is its comment
#   @internal NAME(ARGUMENTS) RESULT      the same, for an aggregate's support function, which is not strict
#   @scorer NAME(model bytea, features anycompatible) RESULT
#                                         the same as @function, and the NAME_of_columns that the planner calls for a row
#   @type NAME(FIELDS)                    a composite type; the next line is its comment
#
# After a bar, a function's line may give traits of its own in place of the usual ones: "| STRICT COST 50 SUPPORT name",
# or "| WINDOW".
#
# STATE is "rows" for a fit that keeps its rows, "merged" for one whose states combine in parallel, or else the result
# type of the aggregate's own final function. An ARGUMENT is name:type, and ends in ? if it may be left out.

function quoted(text) {
  gsub(/'/, "''", text)
  return "'" text "'"
}

function define(name, arguments, result, traits, comment) {
  printf "CREATE FUNCTION %s(%s) RETURNS %s\n", name, arguments, result
  printf "  AS 'MODULE_PATHNAME', 'pgu_%s' LANGUAGE C IMMUTABLE PARALLEL SAFE%s;\n", name, traits
  printf "COMMENT ON FUNCTION %s(%s) IS %s;\n", name, arguments, quoted(comment)
}

BEGIN {
  print "\\echo Use \"CREATE EXTENSION pg_unsupervised\" to load this file. \\quit"
}

$1 == "@function" || $1 == "@internal" || $1 == "@scorer" {
  is_scorer = $1 == "@scorer"
  line = $0
  sub(/^@[a-z]+ /, "", line)
  bar = index(line, " | ")
  own_traits = bar ? substr(line, bar + 2) : ""
  if (bar) line = substr(line, 1, bar - 1)
  opening = index(line, "(")
  closing = index(line, ") ")
  traits = bar ? own_traits : $1 == "@internal" ? "" : index(line, ") TABLE") ? " STRICT COST 100 ROWS 10" : " STRICT COST 10"
  getline comment
  name = substr(line, 1, opening - 1)
  result = substr(line, closing + 2)
  if (is_scorer) {
    lenient = traits
    sub(/ STRICT/, "", lenient)
    define(name "_of_columns", "model bytea, names text[], VARIADIC columns \"any\"", result, lenient,
           "What the planner calls for " name " of a row, so that the row need not be formed.")
    traits = traits " SUPPORT scorer_support"
  }
  define(name, substr(line, opening + 1, closing - opening - 1), result, traits, comment)
  next
}

# On one line, which upgrade.awk relies on.
$1 == "@type" {
  opening = index($0, "(")
  name = substr($2, 1, index($2, "(") - 1)
  printf "CREATE TYPE %s AS %s;\n", name, substr($0, opening)
  getline comment
  printf "COMMENT ON TYPE %s IS %s;\n", name, quoted(comment)
  next
}

$1 == "@aggregate" {
  count = split($0, words, " ")
  name = words[2]
  is_fit = words[3] == "rows" || words[3] == "merged"
  getline comment
  if (!is_fit) define(name "_final", "internal", words[3], "", "Support function of " name ".")
  arguments = ""
  for (i = 4; i <= count; i++) {
    sub(/:/, " ", words[i])
    sub(/\?$/, "", words[i])
    arguments = arguments (i > 4 ? ", " : "") words[i]
    if (i < count && words[i + 1] !~ /\?$/) continue
    define(name "_step", "internal, " arguments, "internal", " COST 10", "Support function of " name ".")
    printf "CREATE AGGREGATE %s(%s) (\n", name, arguments
    printf "  SFUNC = %s_step, STYPE = internal, PARALLEL = SAFE, ", name
    printf "%s", is_fit ? "SSPACE = 1024, FINALFUNC = fit_final" : "FINALFUNC = " name "_final"
    if (words[3] == "merged") printf ",\n  COMBINEFUNC = fit_combine, SERIALFUNC = fit_serialize, DESERIALFUNC = fit_deserialize"
    printf "\n);\nCOMMENT ON AGGREGATE %s(%s) IS %s;\n", name, arguments, quoted(comment)
  }
  next
}

{ print }
