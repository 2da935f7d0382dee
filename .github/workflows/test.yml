name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    name: make ${{ matrix.target }} (${{ matrix.os }}, Python ${{ matrix.python }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: test lint wheel-test, os: ubuntu-latest, python: "3.11" }
          - { target: test, os: ubuntu-24.04-arm, python: "3.13" }
          - { target: test, os: macos-latest, python: "3.14" }
          - { target: sanitize, os: ubuntu-latest, python: "3.11" }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: make ${{ matrix.target }}
