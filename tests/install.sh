#!/usr/bin/env bash
# Installs tabsift from a built wheel and from a git URL (so from the last commit), and runs each away from
# the checkout. Dependencies come from the given Python, which keeps this quick.
set -euo pipefail
python=$("$1" -c 'import sys; print(sys.executable)')
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1 NUMBA_CACHE_DIR="$scratch/kernels"

"$python" -m pip wheel --no-deps --wheel-dir dist "$checkout"
for origin in "$scratch"/dist/*.whl "git+file://$checkout"; do
    rm -rf site run
    "$python" -m pip install --no-deps --target site "$origin"
    # With the same path and dates, the second install reuses the kernels that the first compiled.
    find site -name '*.py' -exec touch -t 202001010000 {} +
    mkdir run
    (
        cd run
        export PYTHONPATH="$scratch/site" PATH="$scratch/site/bin:$PATH"
        "$python" -c 'import sys, tabsift; assert tabsift.__file__.startswith(sys.argv[1])' "$PYTHONPATH"
        tabsift example loans.csv --rows 300
        tabsift select loans.csv --output small.csv --report select.html
        tabsift study loans.csv --plan rofs --methods none,sift --noise 0 --folds 2 --jobs 1 --out study
        test -s small.csv
        grep -q '<svg' select.html
        grep -q sift study/results.csv
    )
    echo "Installed and ran: $origin"
done
