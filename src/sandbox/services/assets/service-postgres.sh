# Debian and Red Hat keep the server off PATH, in a folder for each version.
locate() {
  server=$(command -v postgres || ls -dv /usr/lib/postgresql/*/bin/postgres /usr/pgsql-*/bin/postgres 2>/dev/null | tail -n 1)
  [ -n "$server" ] && server=$(readlink -f "$server") && PATH=${server%/*}:$PATH
}
version() { echo postgres "$(postgres --version)"; }
cluster() { initdb -D data -U postgres -A trust -E UTF8 --no-sync --wal-segsize=1 "$@" >/dev/null; }
create() {
  # Text sorts as in English, as it does in the official image, where this build can do that.
  cluster --locale-provider=icu --icu-locale=en-US 2>/dev/null || cluster --no-locale || return
  printf '%s\n' "$SERVICE_SQL" | postgres --single -F -D data -c exit_on_error=on postgres >/dev/null
}
start() { exec postgres -D data -F -p "$SERVICE_PORT" -h localhost -k '' -c full_page_writes=off; }
ready() { pg_isready -h 127.0.0.1 -p "$SERVICE_PORT" -U postgres -d postgres; }
