#!/usr/bin/env bash
# Starts nginx as a WebDAV cache on the loopback address, and builds the example through it.
# usage: test-webdav.sh BLKBUILD
set -euo pipefail
# shellcheck source=tools/nightly/common.sh
source "$(dirname "$0")/common.sh"

port=$(free_port)
tls_port=$(free_port)
mkdir -m 777 "$scratch/cache" "$scratch/cache/mkcol" "$scratch/temp"
printf 'builder:{PLAIN}open-sesame\n' >"$scratch/users"
openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=cache -keyout "$scratch/key.pem" -out "$scratch/cert.pem" \
  -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE 2>/dev/null
cat >"$scratch/nginx.conf" <<END
daemon off;
pid $scratch/nginx.pid;
events {}
http {
  access_log off;
  $(for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path $scratch/temp;"; done)
  server {
    listen 127.0.0.1:$port;
    listen 127.0.0.1:$tls_port ssl;
    ssl_certificate $scratch/cert.pem;
    ssl_certificate_key $scratch/key.pem;
    root $scratch/cache;
    dav_methods PUT;
    create_full_put_path on;
    client_max_body_size 0;
    log_not_found off;
    location / {
      limit_except GET HEAD {
        auth_basic cache;
        auth_basic_user_file $scratch/users;
      }
    }
    location /mkcol/ {
      dav_methods PUT MKCOL;
      create_full_put_path off;
    }
    location /no-folders/ {
      create_full_put_path off;
    }
    location /small/ {
      client_max_body_size 2k;
    }
  }
}
END
PATH=$PATH:/usr/sbin nginx -e "$scratch/nginx.log" -c "$scratch/nginx.conf" &
server=$!
trap 'kill $server 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
for _ in {1..50}; do
  (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null && break
  sleep 0.1
done
root=http://127.0.0.1:$port
export BLKBUILD_CACHE=$root/game NO_PROXY=127.0.0.1

# Exports a fresh checkout, and leaves what that printed in $said.
export_fresh() {
  local name=$1
  shift
  checkout "$name"
  said=$("$blkbuild" export --project "$scratch/$name" "$@" 2>&1) || fail "the export of $name failed: $said"
}

# Fails unless a fresh checkout gets every asset from the cache.
expect_filled() {
  export_fresh "$@" --cache-read-only
  [[ $said =~ assets:\ [0-9]+\ from\ the\ cache$'\n' && $said != *warning* ]] || fail "$1 should build nothing: $said"
  expect_plain_output "$1"
}

export_fresh stranger
[[ $said == *"cannot be written: access was refused"*"1 warning"* ]] || fail "a refused upload should warn once: $said"

for shard in 1 2 3; do
  BLKBUILD_CACHE_USER=builder BLKBUILD_CACHE_PASSWORD=open-sesame export_fresh "node$shard" --shard "$shard/3"
done
expect_filled artist

export_fresh distrustful --cache "https://127.0.0.1:$tls_port/game"
[[ $said == *certificate*"1 warning"* ]] || fail "an unknown certificate should be named: $said"
SSL_CERT_FILE=$scratch/cert.pem expect_filled trusting --cache "https://127.0.0.1:$tls_port/game/"

export_fresh folder-maker --cache "$root/mkcol/studio/game" --shard 1/1
expect_filled folder-reader --cache "$root/mkcol/studio/game"

BLKBUILD_CACHE_TIMEOUT=1 export_fresh no-folders --cache "$root/no-folders/game"
[[ $said == *create_full_put_path*"1 warning"* ]] || fail "a server that makes no folders should be named: $said"

export_fresh large-writer --cache "$root/small/game" --shard 1/1
[[ $said == *413*client_max_body_size*"1 warning"* ]] || fail "a limit on uploads should warn once: $said"
export_fresh large-reader --cache "$root/small/game" --cache-read-only
[[ $said =~ assets:\ [0-9]+\ built,\ [0-9]+\ from\ the\ cache ]] || fail "the small results should be there: $said"
expect_plain_output large-reader

kill $server
wait
export_fresh offline
[[ $said == *"cannot be read"*refused*"1 warning"* ]] || fail "a stopped server should warn once: $said"
expect_plain_output offline
echo "WebDAV: passed"
