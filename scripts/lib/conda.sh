# shellcheck shell=bash
# Programs from conda-forge, kept in $CONDA_CACHE.

# Root's servers run as nobody, who cannot read root's home.
if [ "$(id -u)" = 0 ]; then
  CONDA_CACHE=${CONDA_CACHE:-/var/cache/pg_unsupervised}
else
  CONDA_CACHE=${CONDA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pg_unsupervised}
fi

# install_from_conda DIRECTORY PROGRAM PACKAGE... does nothing if DIRECTORY has PROGRAM already.
install_from_conda() {
  local prefix=$CONDA_CACHE/$1 program=$2
  shift 2
  [ ! -x "$prefix/bin/$program" ] || return 0
  echo "Installing from conda-forge into $prefix: $*"
  (umask 022 && micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@")
}
