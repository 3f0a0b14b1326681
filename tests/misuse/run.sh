#!/usr/bin/env bash
# Usage: run.sh COMPILER INCLUDE_DIR CASES_FILE CASE PRECOMPILED_HEADER
set -u
sentence=$(grep -A1 -x "#ifdef $4" "$3" | sed -n 's|^ *// ||p')
if output=$("$1" -std=c++20 -fsyntax-only -include "$5" -I "$2" "-D$4" "$3" 2>&1); then
  echo "it compiled"
  exit 1
fi
echo "$output"
[ -n "$sentence" ] && grep -qF -- "$sentence" <<<"$output" && [ "$(wc -l <<<"$output")" -le 45 ]
