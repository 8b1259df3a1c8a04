#!/usr/bin/env bash
# Runs a command with a throwaway PostgreSQL cluster on loopback, named in TABSIFT_TEST_POSTGRES.
set -euo pipefail

programs=$(dirname "$(command -v initdb || ls /usr/lib/postgresql/*/bin/initdb | tail -n 1)")
folder=$(mktemp -d)
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
password=$(python3 -c 'import secrets; print(secrets.token_hex())')
echo "$password" >"$folder/password"

# PostgreSQL refuses to run as root.
if [ "$(id -u)" = 0 ]; then
    chown -R postgres "$folder"
    server() { (cd "$folder" && runuser -u postgres -- "$programs/$1" "${@:2}"); }
else
    server() { "$programs/$1" "${@:2}"; }
fi
trap 'server pg_ctl stop -s -D "$folder/data" -m immediate || true; rm -rf "$folder"' EXIT

server initdb -D "$folder/data" -U tabsift -A scram-sha-256 --pwfile "$folder/password" -E UTF8 --no-locale --no-sync >/dev/null
server pg_ctl start -s -w -D "$folder/data" -l "$folder/log" \
    -o "-c listen_addresses=127.0.0.1 -c port=$port -c unix_socket_directories='' -c fsync=off"
TABSIFT_TEST_POSTGRES="postgresql://tabsift:$password@127.0.0.1:$port/postgres" "$@"
