#!/bin/sh
# Usage: try_install.sh PYTHON REQUIREMENT...
# Installs into a fresh environment outside the checkout, and runs every job there.
set -eu
unset PYTHONPATH
python=$1
shift
script=$(cd "$(dirname "$0")" && pwd)/run_all_jobs.py
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
"$python" -m venv "$folder/venv"
"$folder/venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
cd "$folder"
venv/bin/python -I "$script"
venv/bin/gridfast generate assemble 300 -o links.txt
venv/bin/gridfast assemble links.txt | venv/bin/gridfast check assemble links.txt
