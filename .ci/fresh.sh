# Sourced by .ci/run and .ci/release: a copy of the project, and a fresh virtual environment.
set -euo pipefail

project=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'wait; rm -rf "$work"' EXIT
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }
# One job at a time runs on a second core. `collect` waits for it, and fails if it did.
aside() { "$1" > "$work/aside.log" 2>&1 & job=$!; }
collect() { wait "$job" || { cat "$work/aside.log"; exit 1; }; tail -n 1 "$work/aside.log"; }

# A copy, so that nothing built or ignored in the checkout can help.
mkdir "$work/source"
git -C "$project" ls-files -z --cached --others --exclude-standard |
    tar -C "$project" --null --ignore-failed-read -T - -c | tar -C "$work/source" -x
cd "$work/source"
git init -q . && git add -A && git -c user.name=ci -c user.email=ci commit -qm "The tree under test"
git clone -q . "$work/clone"
python3 -m venv "$work/venv"
source "$work/venv/bin/activate"
