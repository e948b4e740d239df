# What the two server tests share. Source it with the path of blkbuild as the first argument.
# shellcheck shell=bash
blkbuild=$(realpath "${1:?usage: $0 BLKBUILD}")
example=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../examples/game")
scratch=$(mktemp -d)
# Servers drop their privileges, and must still get in.
chmod 755 "$scratch"

checkout() {
  mkdir "$scratch/$1"
  tar -C "$example" --exclude build -c . | tar -C "$scratch/$1" -x
}

free_port() {
  python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Fails unless a checkout's packs are those of a build with no shared cache.
expect_plain_output() {
  [[ -d $scratch/plain ]] || { checkout plain && "$blkbuild" export --project "$scratch/plain" --cache "" >/dev/null; }
  diff -r "$scratch/plain/build/pc" "$scratch/$1/build/pc" || fail "the packs of $1 differ from a plain build's"
}
