# shellcheck shell=bash
# What all scripts share. They run from the top of the checkout.

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^[^#]/s/^# \?//p' "scripts/${0##*/}"; }

make_variable() { make -s --no-print-directory "print-$1"; }
