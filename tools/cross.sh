#!/usr/bin/env bash
# Builds blkbuild for another system on Debian x86-64, runs its tests under Wine or qemu, and compares what it makes of
# the examples with the native build's. It installs what it needs.
# usage: cross.sh windows|arm64 [CARGO ARGUMENTS...]      With arguments it only runs cargo, as in `cross.sh windows clippy`.
set -euo pipefail
cd "$(dirname "$0")/.."
system=${1:-}
folder=$PWD/target/cross

install_packages() {
  dpkg --status "$@" &>/dev/null && return
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Where rustup cannot add the target, its standard library is built from conda-forge's copy of the sources.
find_standard_library() {
  local sysroot=$folder/sysroot-$target
  if [[ ! -d $sysroot ]]; then
    rustup target add "$target" &>/dev/null && return
    local work=$folder/std-$target
    rm -rf "$work"
    micromamba create -qy -p "$work/sources" -c conda-forge --no-deps "rust-src=$(rustc -V | cut -d' ' -f2)"
    mkdir -p "$work/src" "$work/sysroot/lib/rustlib/$target/lib"
    touch "$work/src/lib.rs"
    printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >"$work/Cargo.toml"
    RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$work/sources/lib/rustlib/src/rust/library \
      cargo build --quiet --release -Zbuild-std=std,test --target "$target" --manifest-path "$work/Cargo.toml" --target-dir "$work/built"
    cp "$work/built/$target"/release/deps/*.{rlib,rmeta} "$work/sysroot/lib/rustlib/$target/lib"
    mv "$work/sysroot" "$sysroot"
  fi
  flags+=(--sysroot "$sysroot")
}

# intel_tex_2 has no libraries for MinGW, but those for MSVC link with a little glue. Its ASTC encoder is never called.
adapt_intel_kernels() {
  local kernels=$folder/kernels
  flags+=(-L "$kernels")
  [[ -f $kernels/libispc_texcomp_astc$target-MD.a ]] && return
  cargo fetch --locked --quiet
  mkdir -p "$kernels"
  for name in kernel kernel_astc; do
    for library in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/intel_tex_2-*/src/ispc/"$name"x86_64-pc-windows-msvc.lib; do
      cp "$library" "$kernels/lib$name$target.a"
    done
  done
  echo 'void pack_block_c(void) { __builtin_trap(); } __asm__(".text; .globl __chkstk; __chkstk: jmp ___chkstk_ms");' |
    x86_64-w64-mingw32-gcc -xc -c - -o "$kernels/glue.o"
  x86_64-w64-mingw32-ar rcs "$kernels/libispc_texcomp_astc$target-MD.a" "$kernels/glue.o"
}

set_up_wine() {
  install_packages wine wine64
  # Wine 8 lacks the library from which Rust takes random numbers.
  mkdir -p "$folder/dll"
  [[ -f $folder/dll/bcryptprimitives.dll ]] ||
    echo 'char SystemFunction036(void *, unsigned); int ProcessPrng(void *p, unsigned long long n) { return SystemFunction036(p, n); }' |
    x86_64-w64-mingw32-gcc -xc -shared - -o "$folder/dll/bcryptprimitives.dll" -ladvapi32
  export WINEPREFIX=$folder/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LANG=C.UTF-8
  WINEPATH="$folder/dll;$(dirname "$(x86_64-w64-mingw32-g++ -print-file-name=libstdc++-6.dll)");/usr/x86_64-w64-mingw32/lib"
  export WINEPATH CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
  runner=(wine "$folder/$target/debug/blkbuild.exe")
}

set_up_qemu() {
  install_packages qemu-user
  export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
  # qemu translates the program anew for each of thousands of runs, and a release build has far less to translate.
  runner=(qemu-aarch64 "$folder/$target/release/blkbuild")
  # An emulated test cannot start an ARM64 program by itself.
  mkdir -p "$folder/qemu"
  export BLKBUILD_TEST_EMULATOR=qemu-aarch64 BLKBUILD_TEST_CC=aarch64-linux-gnu-gcc
  export BLKBUILD_TEST_PROGRAM=$folder/qemu/blkbuild
  printf '#!/bin/sh\nexec %q -0 "$0" %q "$@"\n' "${runner[@]}" >"$BLKBUILD_TEST_PROGRAM"
  chmod +x "$BLKBUILD_TEST_PROGRAM"
}

flags=()
mkdir -p "$folder"
case $system in
  windows)
    target=x86_64-pc-windows-gnu
    install_packages g++-mingw-w64-x86-64-posix
    find_standard_library
    adapt_intel_kernels
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS=${flags[*]}
    [[ ${2:-} == clippy ]] || set_up_wine
    ;;
  arm64)
    target=aarch64-unknown-linux-gnu
    install_packages g++-aarch64-linux-gnu
    find_standard_library
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS=${flags[*]}
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
    set_up_qemu
    ;;
  *)
    echo "usage: cross.sh windows|arm64 [CARGO ARGUMENTS...]" >&2
    exit 2
    ;;
esac

cross_cargo() {
  CARGO_BUILD_TARGET=$target CARGO_TARGET_DIR=$folder cargo "$@"
}
if [[ $system == arm64 && ${2:-test} == test ]]; then
  # Some tests stop a build half way, which only a program with debug assertions lets them do.
  cross_cargo build --locked --release --config profile.release.package.blkbuild.debug-assertions=true
fi
if (($# > 1)); then
  cross_cargo "${@:2}"
  exit
fi

cross_cargo test --locked --no-fail-fast
cargo build --locked

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Exports a copy of the examples into the folder $1, with the command that follows.
export_examples() {
  mkdir "$1"
  tar -C examples --exclude build --exclude .blkbuild -c . | tar -C "$1" -x
  for example in "$1"/*/; do
    (cd "$example" && "${@:2}" export >/dev/null && rm -rf .blkbuild build/cache)
  done
}
export_examples "$scratch/native" "$PWD/target/debug/blkbuild"
export_examples "$scratch/$system" "${runner[@]}"
diff --recursive --brief "$scratch/native" "$scratch/$system"
echo "$system: the tests pass, and the $(find "$scratch/native"/*/build -type f | wc -l) files made of the examples are the same"
