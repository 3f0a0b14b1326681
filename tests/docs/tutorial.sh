#!/usr/bin/env bash
# Follows a tutorial with an installed copy. Usage: tutorial.sh PAGE BUILD_DIR
set -euo pipefail
page=$1 build=$2
work=$(mktemp -d)
engine='' service=''

finish() {
  local status=$?
  if [ $status != 0 ]; then
    cat "$work/project/printed" || true
    kill "$engine" "$service" 2>/dev/null || true
  fi
  rm -rf "$work"
}
trap finish EXIT

expect() {
  while IFS= read -r line; do
    grep -qF -e "$line" printed || { echo "The tutorial expects: $line" && return 1; }
  done
}

cmake --install "$build" --prefix "$work/installed" >/dev/null
export PATH=$work/installed/bin:$PATH CMAKE_GENERATOR=Ninja HOME=$work AWS_EC2_METADATA_DISABLED=true
unset AWS_PROFILE AWS_ENDPOINT_URL_DYNAMODB
awk -f "$(dirname "$0")/tutorial.awk" "$page" >"$work/steps.sh"
mkdir "$work/project"
cd "$work/project"
# shellcheck source=/dev/null
source "$work/steps.sh"
