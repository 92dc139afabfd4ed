# shellcheck shell=bash
# Chooses the PostgreSQL to build against.

source scripts/lib/packages.sh

OLDEST_MAJOR=15

major_of() {
  "$1" --version | sed -E 's/^[^0-9]*([0-9]+).*/\1/'
}

newest_installed_major() {
  { compgen -G '/usr/lib/postgresql/*/bin/postgres' || true; } | cut -d/ -f5 | sort -n | tail -1
}

# Installs what the build needs and the given packages, and exports PG_CONFIG. Unless that is set already, it is the
# newest installed server's, or else the distribution's. Packages named postgresql-MAJOR-... are for those two cases.
install_postgres_and() {
  local major
  # shellcheck disable=SC2086 # it may start with ccache
  scripts/check-compiler ${CORE_CXX:-g++}
  if [ -n "${PG_CONFIG:-}" ]; then
    major=$(major_of "$PG_CONFIG")
  else
    major=$(newest_installed_major)
    if [ "${major:-0}" -lt $OLDEST_MAJOR ]; then
      update_package_lists
      major=$(apt-cache depends postgresql | sed -n 's/.*Depends: postgresql-\([0-9]*\)$/\1/p')
    fi
  fi
  [ "${major:-0}" -ge $OLDEST_MAJOR ] ||
    fail "expected PostgreSQL $OLDEST_MAJOR or newer, found ${major:-none}. Install one, and set PG_CONFIG to its pg_config."

  local package packages=("${BUILD_PACKAGES[@]}") packaged=/usr/lib/postgresql/$major/bin/pg_config
  export PG_CONFIG=${PG_CONFIG:-$packaged}
  for package in postgresql-MAJOR postgresql-server-dev-MAJOR "$@"; do
    if [[ $package != *MAJOR* || $PG_CONFIG = "$packaged" ]]; then packages+=("${package/MAJOR/$major}"); fi
  done
  install_packages "${packages[@]}"
}
