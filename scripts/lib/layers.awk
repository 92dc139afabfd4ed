# Reports includes under src/ that point the wrong way, and PostgreSQL's headers outside src/pg.
# Set postgres_headers to the directory that holds them.

BEGIN {
  count = split("base kernels linalg features rows sketch neighbors model fit plot labels methods pg", layers, " ")
  for (i = 1; i <= count; i++) level[layers[i]] = i
}

function report(problem) {
  printf "%s:%d: %s\n", FILENAME, FNR, problem
  failed = 1
}

function exists(path,    line, status) {
  status = getline line < path
  close(path)
  return status >= 0
}

FNR == 1 {
  split(FILENAME, parts, "/")
  layer = parts[2]
  if (!(layer in level)) report("src/" layer " is not a layer")
}

/^ *# *include *["<]|^#define HWY_TARGET_INCLUDE/ {
  split($0, parts, /["<>]/)
  header = parts[2]
  split(header, parts, "/")
  included = parts[1]
  if (included in level) {
    if (included != layer && level[included] >= level[layer]) report(layer " must not include " header)
  }
  if (header ~ /\.\./) report("name " header " from src/")
  if (layer != "pg" && exists(postgres_headers "/" header)) report("only src/pg may include PostgreSQL's " header)
}

END { exit failed }
