#!/usr/bin/env bash
# Starts nginx as a WebDAV cache on the loopback address, and builds the example through it.
# usage: test-webdav.sh BLKBUILD
set -euo pipefail
# shellcheck source=tools/nightly/common.sh
source "$(dirname "$0")/common.sh"

port=$(free_port)
mkdir -m 777 "$scratch/cache" "$scratch/temp"
printf 'builder:{PLAIN}open-sesame\n' >"$scratch/users"
cat >"$scratch/nginx.conf" <<END
daemon off;
pid $scratch/nginx.pid;
events {}
http {
  access_log off;
  $(for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path $scratch/temp;"; done)
  server {
    listen 127.0.0.1:$port;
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
export BLKBUILD_CACHE=http://127.0.0.1:$port/game NO_PROXY=127.0.0.1

checkout stranger
said=$("$blkbuild" export --project "$scratch/stranger" 2>&1)
[[ $said == *"cannot be written: access was refused"*"1 warning"* ]] || fail "a refused upload should warn once: $said"

for shard in 1 2 3; do
  checkout "node$shard"
  BLKBUILD_CACHE_USER=builder BLKBUILD_CACHE_PASSWORD=open-sesame \
    "$blkbuild" export --project "$scratch/node$shard" --shard "$shard/3" >/dev/null
done
checkout artist
said=$("$blkbuild" export --project "$scratch/artist" --cache-read-only 2>&1)
[[ $said =~ assets:\ [0-9]+\ from\ the\ cache$'\n' && $said != *warning* ]] || fail "a fresh checkout should build nothing: $said"
expect_plain_output artist

kill $server
wait
checkout offline
said=$("$blkbuild" export --project "$scratch/offline" 2>&1)
[[ $said == *"cannot be read"*"1 warning"* ]] || fail "a stopped server should warn once: $said"
expect_plain_output offline
echo "WebDAV: passed"
