# Prints "passed failed skipped" for the output of pg_regress, GoogleTest or pytest.

# pg_regress 15, then later ones.
/^test .* \.\.\. ok / || /^ok [0-9]+ / { passed++ }
/^test .* \.\.\. FAILED/ || /^not ok [0-9]+ / { failed++ }

/^\[  PASSED  \] [0-9]+ test/ { passed += $4 }
/^\[  FAILED  \] .* \([0-9]+ ms\)$/ { failed++ }
/^\[  SKIPPED \] [0-9]+ test/ { skipped += $4 }

/^=* ?[0-9]+ [a-z]+.* in [0-9.]+s/ {
  for (i = 2; i <= NF; i++) {
    if ($i ~ /^passed/) passed += $(i - 1)
    if ($i ~ /^(failed|error)/) failed += $(i - 1)
    if ($i ~ /^(skipped|xfailed)/) skipped += $(i - 1)
  }
}

END { print passed + 0, failed + 0, skipped + 0 }
