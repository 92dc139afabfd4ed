name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    # It has PostgreSQL 15 and clang 22. GCC 16 comes from conda-forge.
    container: debian:12
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: PostgreSQL 15, command: scripts/test --conda "" }
          - { name: PostgreSQL 16, command: scripts/test --conda 16 regress server }
          - { name: PostgreSQL 17, command: scripts/test --conda 17 regress server }
          - { name: PostgreSQL 18, command: scripts/test --conda 18 regress server }
          - { name: Linters and packages, command: bash .ci/run lint packages }
          - { name: Sanitizers, command: bash .ci/run sanitizers && scripts/test asan }
    steps:
      - name: Install Git
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends git ca-certificates binutils libc6-dev
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Install GCC 16
        run: |
          micromamba create -y -q -p /opt/gcc --override-channels -c conda-forge gxx_impl_linux-64=16
          printf '#!/bin/sh\nexec /opt/gcc/bin/x86_64-conda-linux-gnu-g++ --sysroot=/ -isystem /usr/include/x86_64-linux-gnu -B/usr/lib/x86_64-linux-gnu "$@"\n' >/usr/local/bin/g++
          chmod 755 /usr/local/bin/g++
          echo /opt/gcc/lib >/etc/ld.so.conf.d/00-gcc.conf && ldconfig
      - run: ${{ matrix.command }}
