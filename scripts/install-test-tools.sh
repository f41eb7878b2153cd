#!/usr/bin/env bash
# Installs what the tests and the linters need, from Debian, npm and conda-forge. Needs root or sudo for missing tools.
set -euo pipefail
cd "$(dirname "$0")/.."

install_packages() {
  (($#)) || return 0
  command -v apt-get >/dev/null || {
    echo "There is no apt-get. Install these yourself, then run npm ci && npm test: $*" >&2
    return 1
  }
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

install_build_tools() {
  local missing=() tool
  for tool in g++ gcc git make python3; do
    command -v "$tool" >/dev/null || missing+=("$tool")
  done
  install_packages "${missing[@]}"
}

install_test_tools() {
  local missing=() tool
  for tool in clang clang-format cmake redis-server rustc shellcheck; do
    "$tool" --version >/dev/null 2>&1 || missing+=("$tool")
  done
  [[ $(uname -m) != x86_64 ]] || command -v aarch64-linux-gnu-g++ >/dev/null || missing+=(g++-aarch64-linux-gnu)
  command -v chromium chromium-browser google-chrome >/dev/null || missing+=(chromium)
  clang -fsanitize=address -x c -o /dev/null - <<<'int main(void) {}' 2>/dev/null || missing+=(libclang-rt-dev)
  install_packages "${missing[@]}"
}

# Debian has no actionlint, so it comes from conda-forge.
install_actionlint() {
  command -v actionlint >/dev/null && return
  local prefix=$PWD/node_modules/.cache/actionlint installer
  installer=$(command -v micromamba conda | head -n 1) || {
    echo 'The test of the workflows needs actionlint on PATH, or micromamba or conda to install it with.' >&2
    # Elsewhere the test is skipped, but CI may not pass without it.
    [[ -z ${CI:-} ]]
    return
  }
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge actionlint
  # npm puts this folder on the PATH of its scripts.
  ln -sf "$prefix/bin/actionlint" node_modules/.bin/actionlint
}

# npm ci compiles the probe, and needs none of the other tools, which install meanwhile.
install_build_tools
install_test_tools &
installing=$!
npm ci
wait "$installing"
# Last, since npm ci empties node_modules.
install_actionlint
