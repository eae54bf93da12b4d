locate() { server=$(command -v mysqld || command -v mariadbd); }
is_mariadb() { "$server" --version | grep -q MariaDB; }
version() { if is_mariadb; then printf 'mariadb '; else printf 'mysql '; fi && "$server" --version | sed 's/.* Ver //'; }
# The usual log of 100 MB would be most of what each instance copies. The two servers name its size differently.
OPTIONS="--no-defaults --datadir=/tmp/home/data --innodb-flush-log-at-trx-commit=0
  --loose-innodb-log-file-size=8M --loose-innodb-redo-log-capacity=8M"
create() {
  is_mariadb || { "$server" $OPTIONS --initialize-insecure; return; }
  "$(command -v mariadb-install-db || command -v mysql_install_db)" $OPTIONS --skip-test-db --skip-name-resolve
}
start() {
  printf '%s\n' "$SERVICE_SQL" "SELECT 1 INTO OUTFILE '/tmp/ready';" >/tmp/start.sql
  exec "$server" $OPTIONS --port="$SERVICE_PORT" --socket=/tmp/mysql.sock --pid-file=/tmp/mysql.pid --skip-name-resolve \
    --skip-log-bin --character-set-server=utf8mb4 --secure-file-priv=/tmp --init-file=/tmp/start.sql
}
ready() { [ -f /tmp/ready ]; }
