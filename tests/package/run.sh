#!/usr/bin/env bash
# Builds and runs an outside project. Usage: run.sh WAY SOURCE_DIR BUILD_DIR
set -euo pipefail
way=$1 source=$2 build=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
expected="stored and read"

if [ "$way" = find_package ]; then
  cmake --install "$build" --prefix "$work/installed"
  mv "$work/installed" "$work/moved"
  options=("-DCMAKE_PREFIX_PATH=$work/moved")
else
  # A repository of the files as they are now, committed or not.
  mkdir "$work/repository"
  cp -r "$source"/{CMakeLists.txt,LICENSE,cmake,include,src} "$work/repository"
  git -C "$work/repository" init -q -b main
  git -C "$work/repository" add .
  git -C "$work/repository" -c user.name=test -c user.email=test@example.com commit -qm snapshot
  options=("-DMONOTABLE_GIT_URL=file://$work/repository")
fi

cmake -S "$source/tests/package" -B "$work/build" -G Ninja "${options[@]}"
cmake --build "$work/build"
"$work/build/outside" | tee /dev/stderr | grep -q "$expected"
if [ "$way" = find_package ]; then
  read -ra flags < <(PKG_CONFIG_PATH=$(find "$work/moved" -name pkgconfig) pkg-config --cflags --libs monotable-toolkit)
  "$CXX" -std=c++20 "$source/tests/package/main.cpp" "${flags[@]}" -o "$work/by_pkg_config"
  PATH=$work/moved/bin:$PATH "$work/by_pkg_config" | grep "$expected"
  grep -F "monotable table create" "$work/moved/share/man/man1/monotable.1"
  "$work/build/with_toolkit" >"$work/written.yaml"
  "$work/moved/bin/monotable" --schema "$work/written.yaml" generate cpp | grep "struct SalesOrder"
else
  rm -r "$work"/build/_deps/monotable-build/engine
  cmake -DMONOTABLE_LOCAL_ENGINE=OFF "$work/build"
  cmake --build "$work/build"
  "$work/build/outside" | grep "this build has no local engine"
  [ -z "$(find "$work/build" -name dynoxide)" ]
fi
