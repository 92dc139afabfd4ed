# shellcheck shell=bash
# A private, throw-away PostgreSQL with the extension installed. Nothing outside its directory is written.

# Runs a command as the server's owner. PostgreSQL refuses to run as root.
as_server_owner() {
  if [ "$(id -u)" = 0 ]; then
    (cd / && setpriv --reuid=nobody --regid=nogroup --clear-groups "$@")
  else
    "$@"
  fi
}

# Mirrors the installation of $PG_CONFIG under the directory $1. PostgreSQL finds its files relative to its programs,
# so copies of those see the extension there, and the real installation stays as it is. Sets SERVER_BIN.
stage_installation() {
  local stage=$1 option directory
  for option in --sharedir --pkglibdir; do
    directory=$("$PG_CONFIG" "$option")
    mkdir -p "$stage$directory"
    cp -RsnL "$directory/." "$stage$directory/"
  done
  find "$stage" -type l -name 'pg_unsupervised*' -delete
  directory=$("$PG_CONFIG" --bindir)
  SERVER_BIN=$stage$directory
  mkdir -p "$SERVER_BIN"
  cp -s "$directory"/{psql,pgbench,pg_dump,pg_restore} "$SERVER_BIN/"
  cp "$directory"/{postgres,initdb,pg_ctl,pg_basebackup} "$SERVER_BIN/"
  make -s -j"$(nproc)" PG_CONFIG="$PG_CONFIG" install DESTDIR="$stage"
  chmod -R a+rX "$stage"
}

# The same for a PostgreSQL from conda-forge, whose programs look only in the prefix that they were installed to.
stage_conda_installation() {
  local stage=$1 prefix=$2
  (umask 022 && micromamba create -y -q -p "$stage" --clone "$prefix")
  SERVER_BIN=$stage/bin
  make -s -j"$(nproc)" PG_CONFIG="$PG_CONFIG" install datadir="$stage/share" pkglibdir="$stage/lib"
}

stop_server() {
  [ -n "${SERVER_ROOT:-}" ] || return 0
  if [ -f "$SERVER_ROOT/run/data/postmaster.pid" ]; then
    as_server_owner "$SERVER_BIN/pg_ctl" -s -D "$SERVER_ROOT/run/data" -m immediate stop || true
  fi
  rm -rf "$SERVER_ROOT"
  SERVER_ROOT=
}

# Builds the extension, starts a server on a socket that only this user can reach, and points psql at it.
# The server goes when the shell exits.
start_server() {
  SERVER_ROOT=$(mktemp -d /tmp/pg_unsupervised.XXXXXX)
  trap stop_server EXIT
  chmod 755 "$SERVER_ROOT"
  local prefix
  prefix=$(dirname "$("$PG_CONFIG" --bindir)")
  if [ -d "$prefix/conda-meta" ]; then
    stage_conda_installation "$SERVER_ROOT/stage" "$prefix"
  else
    stage_installation "$SERVER_ROOT/stage"
  fi

  local run=$SERVER_ROOT/run
  mkdir -m 700 "$run"
  if [ "$(id -u)" = 0 ]; then chown nobody "$run"; fi
  # The caller's own connection settings must not lead anywhere else.
  local pg_config=$PG_CONFIG
  unset "${!PG@}"
  export PG_CONFIG=$pg_config PGHOST=$run PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
  export SERVER_BIN SERVER_LOG=$run/log PATH=$SERVER_BIN:$PATH
  as_server_owner "$SERVER_BIN/initdb" -D "$run/data" -U postgres -A trust -E UTF8 --locale=C --no-sync >/dev/null
  as_server_owner env LD_PRELOAD="${SERVER_PRELOAD:-}" "$SERVER_BIN/pg_ctl" -s -w -D "$run/data" -l "$SERVER_LOG" start \
    -o "-k $run -c listen_addresses= -c fsync=off ${SERVER_OPTIONS:-}"
}
