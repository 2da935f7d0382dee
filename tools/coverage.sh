#!/bin/sh
# Usage: coverage.sh [PYTEST-ARGUMENTS...]
# Prints the share of each kernel's lines that the tests run. Needs GCC and gcovr.
set -eu
build=$PWD/build/coverage
GRIDFAST_INSTRUMENT=coverage CC=gcc python setup.py --quiet build --build-lib "$build/lib"
find "$build" -name '*.gcda' -delete
PYTHONPATH=$build/lib python -m pytest -q "$@"
# Cython names sources from src, names some that are no files, and starts every function with "__".
gcovr --root src --gcov-object-directory src --gcov-ignore-errors source_not_found \
    --include-internal-functions --merge-mode-functions separate --merge-lines \
    --filter 'src/.*\.p(yx|x[di])$' --txt - --html-details "$build/index.html" "$build"
