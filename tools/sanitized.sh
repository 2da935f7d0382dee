#!/bin/sh
# Usage: sanitized.sh PYTHON-ARGUMENTS...
# Runs Python on a build with bounds checks, AddressSanitizer and UBSan, and with the engine's
# invariants checked after every step. Needs Linux and GCC.
set -eu
library=$PWD/build/sanitize/lib
GRIDFAST_SANITIZE=address CC=gcc python setup.py --quiet build --build-lib "$library"
# libstdc++ too, or the sanitizer cannot follow an exception thrown inside Matplotlib.
# Python's own allocator would hide overruns of small buffers, and it never frees all at exit.
LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so.6)" \
    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 PYTHONMALLOC=malloc \
    GRIDFAST_CHECK=1 PYTHONPATH=$library:$PWD/tests exec python "$@"
