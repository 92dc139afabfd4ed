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
    # Its PostgreSQL is 15, and the formatting is that of its clang-format.
    container: debian:12
    timeout-minutes: 40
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
          apt-get install -y -qq --no-install-recommends git ca-certificates
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: ${{ matrix.command }}
