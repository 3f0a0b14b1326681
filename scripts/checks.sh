# shellcheck shell=bash
# For ./dev: the checks beyond the tests.

clang_packages=("${test_packages[@]}" clang-19 libclang-rt-19-dev)
# Left to itself, clang takes the standard library of the system's own, older GCC.
gcc_folder=$(realpath "$(dirname "$(g++ -print-libgcc-file-name)")")
with_clang=("-DCMAKE_CXX_COMPILER=clang++-19;--gcc-install-dir=$gcc_folder" -DCMAKE_BUILD_TYPE=None)

sources() { git ls-files -co --exclude-standard "$@"; }

run_format() {
  need clang-format-19
  need_node_modules
  need_conda ruff ruff
  sources '*.cpp' '*.hpp' | xargs clang-format-19 -i
  sources '*.py' '*.pyi' | xargs build/conda/ruff/bin/ruff format --quiet --no-cache
  sources '*.js' '*.ts' '*.css' | xargs npx prettier --log-level warn --write
  node scripts/cpp_reference.js
}

# A file may include its own layer and those before it. ARCHITECTURE.md lists them in order, each
# with the names of its public headers.
check_layers() {
  local layer names name folder later='^$' files=() listed=" "
  while IFS='|' read -r _ layer _ names _; do
    layer=${layer//[\` ]/} names=${names//[\`,]/} files=(src/"$layer" include/monotable/detail/"$layer")
    for name in $names; do files+=("include/monotable/$name.hpp"); done
    if git grep --untracked -nE "#include \"($later)" -- "${files[@]}"; then
      echo "The $layer layer cannot include those." >&2
      return 1
    fi
    later+="|(monotable/detail/)?$layer/"
    for name in $names; do later+="|monotable/$name\.hpp"; done
    listed+="${files[*]} "
  done < <(grep -P '^\| \W[a-z_/]+\W \|' ARCHITECTURE.md | tac)
  for folder in src/*/ src/toolkit/*/*/ include/monotable/*.hpp; do
    [[ $folder == src/toolkit/ || $listed == *" ${folder%/} "* ]] ||
      { echo "ARCHITECTURE.md does not list $folder" >&2 && return 1; }
  done
}

# The unity build's files, under the name that makes clang's analyser look into what they include.
tidy_inputs() {
  local unit settings
  for settings in */.clang-tidy; do cp "$settings" "build/lint/$settings"; done
  grep -oP '"file": "\K[^"]+' build/lint/compile_commands.json | grep -v /tests/docs/ | while read -r unit; do
    [[ $unit == */Unity/* ]] || { echo "$unit" && continue; }
    sed 's|\.cpp"$|& // NOLINT(bugprone-suspicious-include)|' "$unit" >"${unit%/*}/UnifiedSource_${unit##*/}"
    echo "${unit%/*}/UnifiedSource_${unit##*/}"
  done
}

# No source file includes some public headers first, so each is compiled by itself.
check_headers() {
  sources 'include/*.hpp' | xargs -n 8 -P "$(nproc)" clang++-19 -std=c++20 -Iinclude -fsyntax-only \
    --gcc-install-dir="$gcc_folder" -Wno-pragma-once-outside-header -x c++
}

# OpenTelemetry's folder has a libcurl and an OpenSSL, which would hide the system's when it runs.
configure_traced_example() {
  need_conda otel libopentelemetry-cpp=1.27.0
  cmake --install build/test --prefix build/installed >/dev/null
  cmake -S examples/opentelemetry -B build/traced -G Ninja --log-level=WARNING -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    -DCMAKE_PREFIX_PATH="$root/build/installed" -D{opentelemetry-cpp_ROOT,CURL_ROOT,OPENSSL_ROOT_DIR}="$root/build/conda/otel"
}

run_lint() {
  need "${clang_packages[@]}" clang-format-19 clang-22 clang-tidy-22 shellcheck
  need_node_modules
  need_bindings
  need_conda sdk aws-sdk-cpp=1.11.267
  need_conda ruff ruff
  sources '*.cpp' '*.hpp' | xargs clang-format-19 --dry-run -Werror
  check_layers
  check_headers
  shellcheck -x -a dev .ci/run tests/*/*.sh examples/*/*.sh
  sources '*.js' '*.ts' '*.css' | xargs npx prettier --log-level warn --check
  npx eslint .
  npx tsc
  sources '*.py' '*.pyi' | xargs build/conda/ruff/bin/ruff format --quiet --no-cache --check
  sources '*.py' '*.pyi' | xargs build/conda/ruff/bin/ruff check --quiet --no-cache
  need_conda mypy python=3.12 mypy
  build/conda/mypy/bin/mypy --strict --python-version 3.11 --cache-dir build/mypy bindings/python/monotable \
    examples/lambda/handler.py

  configure lint "${with_clang[@]}" "${with_tests[@]}" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    -DMONOTABLE_BUILD_FUZZERS=ON -DMONOTABLE_BUILD_BENCHMARKS=ON -DMONOTABLE_PRECOMPILE=OFF "${with_bindings[@]}"
  # The command of the test build generates the headers that three tests and an example include.
  build_everything >/dev/null
  cp -r build/test/tests/toolkit_{tests,user}_generated build/lint/tests
  cp -r build/test/tests/bindings/racer_generated build/lint/tests/bindings
  cp -r build/test/examples/help-desk/*_generated build/lint/examples/help-desk
  # A precompiled header must come from clang-tidy's own version, and agree with each file on -fPIC.
  clang++-22 --gcc-install-dir="$gcc_folder" -std=c++23 -fPIC -w -x c++-header \
    build/test/CMakeFiles/monotable.dir/cmake_pch.hxx -o build/lint/standard.pch
  tidy_inputs | xargs -n 1 -P "$(nproc)" clang-tidy-22 --quiet -p build/lint \
    --extra-arg={-fPIC,-include-pch,"$root/build/lint/standard.pch"} \
    2> >(grep -v 'warnings\? generated' >&2)
  configure_sdk_bench
  configure_traced_example
  # CMake names no standard where GCC's default will do, and clang's default is older.
  printf '%s\n' build/sdk-bench bench/sdk/core_client.cpp build/traced examples/opentelemetry/main.cpp |
    xargs -n 2 -P 2 clang-tidy-22 --quiet --extra-arg-before=-std=c++20 \
      --extra-arg="--gcc-install-dir=$gcc_folder" -p
}

# A unity build hides a missing include, and a static library hides two functions of one name.
run_shared() {
  need "${clang_packages[@]}"
  configure shared "${with_clang[@]}" -DCMAKE_UNITY_BUILD=OFF -DBUILD_SHARED_LIBS=ON -DMONOTABLE_WERROR=ON \
    -DMONOTABLE_PRECOMPILE=ON -DCMAKE_SHARED_LINKER_FLAGS=-Wl,--no-undefined
  build shared --target shop monotable_cli
  build/shared/examples/shop >/dev/null
  bash examples/command-line/tour.sh build/shared/monotable >/dev/null
}

configure_address() {
  need "${clang_packages[@]}"
  # These test every use of a pointer, which doubles the code. AddressSanitizer sees a bad access.
  local left_out=null,alignment,pointer-overflow,vptr,function
  configure address "${with_clang[@]}" "${with_tests[@]}" -DMONOTABLE_BUILD_FUZZERS=ON \
    -DCMAKE_CXX_FLAGS="-g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=$left_out -fno-sanitize-recover=all"
}

run_sanitize() {
  configure_address
  build address --target {unit,engine,guarantees,client,toolkit,simulation}_tests monotable_cli
  # These mostly compile, wait, or repeat what other tests run.
  local skipped='Histories.GoWrong|cli.(migrate.*|versions|conversions|rollbacks|time_to_live|docs|deploy|adopted_stack|local_engine|watch|selftest|environments|fill)$'
  skipped+='|cli.(relat.*|link_migrations|sequences|round_trip|import_again|moved_data|adopt_repair|tenants)$|released.commands'
  skipped+='|cli.(design|encryption|backup)$|Inference.RecoversRandom|LiveBackfill|UnderFaults'
  skipped+='|Design.(CostsNoMore|KeepsTheKeys|EveryPattern|WithNoRates)'
  MONOTABLE_FAULTED_WRITES=3000 MONOTABLE_HISTORIES=4 \
    run_ctest address -LE 'package|compile|examples' -E "$skipped"

  configure thread "${with_clang[@]}" "${with_tests[@]}" -DCMAKE_CXX_FLAGS="-g1 -fsanitize=thread"
  build thread --target guarantees_tests client_tests
  build/thread/tests/guarantees_tests --gtest_brief=1 --gtest_filter='Races.*'
  build/thread/tests/client_tests --gtest_brief=1 --gtest_filter='Async*:Credentials.*:Retries.*:Cache.*:Gathering.*'
}

# Usage: fuzz_parser NAME SECONDS
fuzz_parser() {
  local log=build/address/corpus/$1.log
  "build/address/fuzz/fuzz_$1" -seed=1 -max_total_time="$2" -artifact_prefix=build/ "build/address/corpus/$1" \
    >"$log" 2>&1 || { tail -n 60 "$log" && return 1; }
  echo "$1: $(tail -n 1 "$log")"
}

run_fuzz() {
  local seeds corpus line count
  configure_address
  local all=(fuzz/seeds/*)
  build address --target "${all[@]/#fuzz\/seeds\//fuzz_}"
  for seeds in "${all[@]}"; do
    corpus=build/address/corpus/${seeds##*/} count=0
    mkdir -p "$corpus"
    # Each line is one input, with printf's escapes.
    while IFS= read -r line; do count=$((count + 1)) && printf '%b' "$line" >"$corpus/seed$count"; done <"$seeds"
  done
  export -f fuzz_parser
  printf '%s\n' "${all[@]##*/}" | xargs -P "$(nproc)" -I {} bash -c "fuzz_parser {} ${1:-5}"
}

# Each tests/crosscheck/*.test.js finds the other programs through these variables.
run_crosscheck() {
  build_everything >/dev/null
  need curl chromium
  need_conda moto python=3.12 moto=5.1.22 antlr-python-runtime=4.13.2 jsonpath-ng=1.8.0 docker-py=7.1.0 cfn-lint
  need_conda duckdb duckdb-cli
  need_conda tofu opentofu terraform-provider-aws=6.46.0
  need_node_modules
  configure_traced_example
  build traced
  bash tests/crosscheck/on_moto.sh build/conda/moto/bin build/test/tests/engine_tests
  MONOTABLE_PROGRAM=$root/build/test/monotable DUCKDB_PROGRAM=$root/build/conda/duckdb/bin/duckdb \
    MOTO_PYTHON=$root/build/conda/moto/bin/python TOFU_PROGRAM=$root/build/conda/tofu/bin/tofu \
    TRACED_PROGRAM=$root/build/traced/traced_shop \
    node --test --test-concurrency="$(($(nproc) + 1))" tests/crosscheck/*.test.js
}
