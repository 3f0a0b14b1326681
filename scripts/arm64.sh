# shellcheck shell=bash
# For ./dev: the library on arm64. conda-forge has GCC 16's standard library for arm64, but no
# cross compiler of that version, so clang compiles.

arm64_libraries=(libc6-dev libcurl4-openssl-dev libssl-dev libsimdjson-dev libdeflate-dev libunistring-dev
  libgtest-dev libgmock-dev librapidcheck-dev libcpp-httplib-dev zlib1g-dev libbrotli-dev)

# Unpacks Debian's packages into the folder $1, so that this system gains no second architecture.
need_arm64_libraries() {
  [ ! -e "$1" ] || return 0
  rm -rf "$1.part"
  mmdebstrap --quiet --variant=extract --architectures=arm64 --include="${arm64_libraries[*]}" bookworm "$1.part"
  # An absolute link would lead out of the folder.
  find "$1.part"/{lib,usr} -type l -lname '/*' -printf '%p %l\n' | while read -r link target; do
    ln -sfn "$1$target" "$link"
  done
  mv "$1.part" "$1"
}

run_arm64() {
  local system=$root/build/arm64-system runtime=$root/build/conda/arm64/lib gcc suite
  need "${clang_packages[@]}" lld-19 qemu-user mmdebstrap
  need_conda arm64 --platform linux-aarch64 {libstdcxx,libgcc}{,-devel_linux-aarch64}=16
  need_arm64_libraries "$system"
  # qemu lets a program start one of this machine's own, as the engine is.
  configure_test
  export MONOTABLE_ENGINE=$root/build/test/engine/package/dynoxide
  gcc=$(echo "$runtime"/gcc/aarch64-*/16*)
  PKG_CONFIG_SYSROOT_DIR=$system PKG_CONFIG_LIBDIR=$system/usr/lib/aarch64-linux-gnu/pkgconfig \
    configure arm64 -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_SYSROOT="$system" \
    -DCMAKE_CXX_COMPILER="clang++-19;--target=aarch64-linux-gnu;--gcc-install-dir=$gcc" -DCMAKE_LINKER_TYPE=LLD \
    -DCMAKE_BUILD_RPATH="$runtime" -DCMAKE_BUILD_TYPE=None "${with_tests[@]}" \
    -DMONOTABLE_TOOLKIT=OFF -DMONOTABLE_BUILD_EXAMPLES=OFF
  build arm64 --target unit_tests engine_tests
  for suite in unit engine; do qemu-aarch64 -L "$system" "build/arm64/tests/${suite}_tests" --gtest_brief=1; done
}
