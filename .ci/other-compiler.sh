# What .ci/clang and .ci/arm share. It leaves the shell in a temporary folder, with a copy of the tests.
set -euo pipefail

python=$("${1:-python3}" -c 'import sys; print(sys.executable)')
project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$project"/{tests,pyproject.toml} .

# need PROGRAM DEBIAN_PACKAGE...
need() {
    command -v "$1" > /dev/null && return
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${@:2}"
}

# build FOLDER: install the package there, from a fresh copy, with the compiler that CC names.
build() {
    rm -rf source
    mkdir source
    tar -C "$project" --exclude='*.so' --exclude=__pycache__ -c \
        gensim_pmivec setup.py pyproject.toml README.md | tar -C source -x
    "$python" -m pip install --quiet --disable-pip-version-check --no-deps --target "$1" ./source
}
