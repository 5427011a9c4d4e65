name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  readme:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, compiler: g++ }
          - { os: ubuntu-24.04, compiler: clang++ }
          - { os: ubuntu-24.04-arm, compiler: g++ }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    env:
      CXX: ${{ matrix.compiler }}
    steps:
      - uses: actions/checkout@v4
      - run: ./run --yes quickstart
      - run: ./run --yes test

  all-checks:
    runs-on: ubuntu-24.04
    container: debian:12 # which has the pinned linters
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y git && git config --global --add safe.directory "$PWD"
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/wick/tidy
          key: tidy-${{ github.sha }}
          restore-keys: tidy-
      - run: .ci/run
