locate() { server=$(command -v redis-server || command -v valkey-server) && name=${server##*/} && name=${name%-server}; }
version() { echo "$name" "$("$server" --version)"; }
create() { :; }
start() { exec "$server" --port "$SERVICE_PORT" --requirepass "$SERVICE_PASSWORD"; }
ready() { "${server%server}cli" -p "$SERVICE_PORT" ${SERVICE_PASSWORD:+-a "$SERVICE_PASSWORD"} ping | grep -q PONG; }
