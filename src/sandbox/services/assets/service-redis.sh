locate() { server=$(command -v redis-server || command -v valkey-server); }
version() { "$server" --version | tr A-Z a-z; }
create() { :; }
start() { exec "$server" --port "$SERVICE_PORT" --requirepass "$SERVICE_PASSWORD"; }
ready() { "${server%server}cli" -p "$SERVICE_PORT" ${SERVICE_PASSWORD:+-a "$SERVICE_PASSWORD"} ping | grep -q PONG; }
