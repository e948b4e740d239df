#!/usr/bin/env bash
# Installs blkbuild from a `cargo package` archive and from a git URL, and exports the example with each from another folder.
# usage: check_install.sh [CARGO INSTALL OPTIONS...]      With --debug it reuses what the tests have compiled.
set -euo pipefail
repository=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$repository/target}

# Installs with the given options, and builds a copy of the example that lies below $2.
install_and_export() {
  local name=$1 sources=$2
  shift 2
  cargo install --quiet --locked --root "$scratch/$name" "$@"
  mkdir "$scratch/$name/game"
  tar -C "$sources/examples/game" --exclude build -c . | tar -C "$scratch/$name/game" -x
  (cd / && "$scratch/$name/bin/blkbuild" export --project "$scratch/$name/game" | tail -n 3)
  "$scratch/$name/bin/blkbuild" pack verify "$scratch/$name/game/build/pc" >/dev/null
  echo "Installed from the $name: passed"
}

cargo package --quiet --locked --no-verify --allow-dirty --manifest-path "$repository/Cargo.toml"
mkdir "$scratch/unpacked"
package=$(cargo pkgid --manifest-path "$repository/Cargo.toml")
tar -C "$scratch/unpacked" --strip-components 1 -xzf "$CARGO_TARGET_DIR/package/blkbuild-${package##*[#@]}.crate"
install_and_export archive "$scratch/unpacked" --path "$scratch/unpacked" "$@"

git clone --quiet "$repository" "$scratch/clone"
install_and_export repository "$scratch/clone" --git "file://$scratch/clone" "$@"
