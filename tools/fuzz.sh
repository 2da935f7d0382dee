#!/bin/sh
# Usage: fuzz.sh text|links SECONDS
# Fuzzes a build with coverage counters and sanitizers. Needs Linux and Clang.
set -eu
folder=$PWD/build/fuzz
GRIDFAST_SANITIZE=fuzzer CC=clang LDSHARED="clang -shared" \
    python setup.py --quiet build --build-lib "$folder/lib"
mkdir -p "$folder/$1"
LD_PRELOAD=$(python -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so \
    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0 PYTHONMALLOC=malloc \
    PYTHONPATH=$folder/lib:tests exec python "fuzz/$1.py" "$folder/$1" \
    -max_total_time="$2" -max_len=5000 -timeout=20 -artifact_prefix="$folder/$1-"
