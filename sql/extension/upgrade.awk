# Given a released install script and the current one, prints the script that upgrades from the first to the second.
# A type cannot be replaced, so one that the released version has is left out. If its fields have changed, the
# upgrade fails, and so does its test.

NR == FNR { released[$0]; next }

FNR == 1 { sub(/CREATE EXTENSION pg_unsupervised/, "ALTER EXTENSION pg_unsupervised UPDATE") }

/^CREATE TYPE / {
  if (!($0 in released)) print
  next
}

{
  sub(/^CREATE /, "CREATE OR REPLACE ")
  print
}
