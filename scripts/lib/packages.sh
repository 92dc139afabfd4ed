# shellcheck shell=bash disable=SC2034
# Installs missing Debian or Ubuntu packages without creating, starting, restarting or upgrading a cluster.

source scripts/lib/script.sh

BUILD_PACKAGES=(make pkg-config libhwy-dev libeigen3-dev libxxhash-dev libspectra-dev libutf8proc-dev)
UNIT_TEST_PACKAGES=(libgtest-dev libgmock-dev)
SERVER_TEST_PACKAGES=(python3-pytest python3-psycopg python3-numpy)

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

update_package_lists() {
  [ -z "${PACKAGE_LISTS_UPDATED:-}" ] || return 0
  echo "Updating the package lists."
  as_root apt-get update -qq
  PACKAGE_LISTS_UPDATED=yes
}

# PostgreSQL's packages create a cluster and start all clusters, unless these files say otherwise.
with_clusters_left_alone() (
  no_cluster=/etc/postgresql-common/createcluster.d/pg_unsupervised.conf
  no_start=/usr/sbin/policy-rc.d
  created=("$no_cluster")
  trap 'as_root rm -f "${created[@]}"' EXIT
  echo 'create_main_cluster = false' | as_root install -D -m 644 /dev/stdin "$no_cluster"
  if [ ! -e "$no_start" ]; then
    created+=("$no_start")
    printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$no_start"
  fi
  "$@"
)

install_packages() {
  local package missing=() plan upgrades
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing missing packages: ${missing[*]}"
  update_package_lists

  # By default, apt would upgrade the server to the minor version of the headers.
  local install=(apt-get install -y -qq --no-install-recommends --no-remove -o Dpkg::Use-Pty=0
    -o APT::Get::Upgrade-By-Source-Package=false "${missing[@]}")
  plan=$("${install[@]}" --simulate)
  upgrades=$(awk '$1 == "Inst" && $2 ~ /^postgresql-([0-9]+|common)$/ && $3 ~ /^\[/ { print $2 }' <<<"$plan")
  [ -z "$upgrades" ] || fail "that would upgrade ${upgrades//$'\n'/, }. Install the packages when a restart suits you."
  with_clusters_left_alone as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 "${install[@]}" >/dev/null
}
