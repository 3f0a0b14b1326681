# shellcheck shell=bash
# For ./dev: getting what a command needs, and building. GCC 16, CMake 4.4 and Node.js 26 are
# newer than Debian 12's, and must be on PATH already.

build_packages=(ninja-build ca-certificates libcurl4-openssl-dev libssl-dev libsimdjson-dev
  libdeflate-dev libunistring-dev libyaml-cpp-dev libfmt-dev libsqlite3-dev zlib1g-dev libcsv-dev
  libcli11-dev nlohmann-json3-dev libcpp-httplib-dev pkg-config sqlite3)
test_packages=("${build_packages[@]}" git libgtest-dev libgmock-dev librapidcheck-dev libasio-dev
  libhttp-parser-dev mold)
binding_packages=(python3-dev python3-wheel python3-pip pybind11-dev)
with_bindings=(-DMONOTABLE_BUILD_BINDINGS=ON -DCMAKE_LIBRARY_PATH="$root/build/static" -DPython_EXECUTABLE=/usr/bin/python3)
with_tests=(-DMONOTABLE_BUILD_TESTS=ON -DMONOTABLE_WERROR=ON -DMONOTABLE_PRECOMPILE=ON -DCMAKE_LINKER_TYPE=MOLD)

# Installs Debian packages on Debian 12. Elsewhere it only names them.
need() {
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
    echo "This is not Debian 12, so nothing is installed. If the build fails, get your system's" >&2
    echo "equivalents of: ${missing[*]}" >&2
    return 0
  fi
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Usage: need_conda NAME PACKAGE...  Installs them from conda-forge under build/conda/NAME.
need_conda() {
  local prefix=$root/build/conda/$1
  [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba on PATH, to get ${*:2} from conda-forge." >&2
    exit 1
  fi
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge "${@:2}" >/dev/null
  echo "$*" >"$prefix/.packages"
}

# Usage: need_archive NAME SOURCE_PACKAGE FILE  Debian has only a shared libNAME, so this compiles FILE
# of Debian's source into build/static/libNAME.a.
need_archive() (
  local folder=$root/build/static/$1
  [ ! -e "$root/build/static/lib$1.a" ] || return 0
  mkdir -p "$folder"/{lists/partial,parts}
  cd "$folder"
  sed 's/^Types:.*/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >parts/debian.sources
  local own=(-qq -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts="$folder/parts"
    -o Dir::State::lists="$folder/lists" -o Dir::Cache="$folder" -o APT::Sandbox::User="$(id -un)")
  apt-get "${own[@]}" update
  apt-get "${own[@]}" source --download-only "$2" >/dev/null
  tar xf ./*.orig.tar.* --strip-components 1
  g++ -std=c++17 -O2 -DNDEBUG -fPIC -w -Iinclude -Isrc -c "$3" -o library.o
  ar rcs "../lib$1.a" library.o
)

need_bindings() {
  need "${binding_packages[@]}"
  need_archive simdjson simdjson src/simdjson.cpp
  need_archive fmt fmtlib src/format.cc
}

need_node_modules() {
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --silent --ignore-scripts --no-audit --no-fund
}

configure() { cmake -S . -B "build/$1" -G Ninja --log-level=WARNING "${@:2}"; }
build() { cmake --build "build/$1" -j "$(nproc)" "${@:2}"; }
# Some tests mostly wait for leases, so more run than there are cores.
run_ctest() { ctest --test-dir "build/$1" -j "$(($(nproc) + 2))" --output-on-failure --no-tests=error "${@:2}"; }

configure_sdk_bench() {
  cmake -S bench/sdk -B build/sdk-bench -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_PREFIX_PATH="$root/build/conda/sdk"
}
