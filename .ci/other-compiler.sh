# What the scripts that build with another compiler or Python share. It leaves the shell in a temporary folder, with a copy of the tests.
set -euo pipefail

python=$("${1:-python3}" -c 'import sys; print(sys.executable)')
project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$project"/{tests,pyproject.toml} .

need() { "$project/.ci/need" "$@"; }

copy_source() {
    rm -rf source
    mkdir source
    tar -C "$project" --exclude='*.so' --exclude=__pycache__ -c \
        gensim_pmivec setup.py pyproject.toml README.md | tar -C source -x
}

# conda_forge FOLDER ARGUMENT...: an environment there.
conda_forge() { micromamba create --quiet --yes --channel conda-forge --prefix "$work/$1" "${@:2}"; }

# build FOLDER: install the package there, from a fresh copy, with the compiler that CC names.
build() {
    copy_source
    "$python" -m pip install --quiet --disable-pip-version-check --no-deps --target "$1" ./source
}
