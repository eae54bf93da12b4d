# Runs in a service's own sandbox, after the script of its kind, which defines locate, version, create, start and ready.
# Standard output carries the answer, and standard error the log. All that a service stores is in HOME.
exec 3>&1 >&2
export HOME=/tmp/home TZ=UTC
mkdir "$HOME" && cd "$HOME" && locate || exit 127

case $1 in
version) version >&3 ;;
create) create 3>&- && tar -cf - . >&3 ;;
serve)
  [ ! -f "$2" ] || tar -xf "$2" || exit
  start </dev/null 3>&- &
  pid=$!
  until (ready) </dev/null >/dev/null 2>&1 3>&-; do
    kill -0 $pid 2>/dev/null || { wait $pid; exit; }
    sleep 0.02
  done
  printf . >&3
  # A line asks for what it has stored. A known server stops its own workers; a command's whole group is signalled.
  read -r _ || exit
  if [ -n "$SERVICE_RUN" ]; then trap '' TERM && kill 0; else kill $pid; fi
  wait $pid
  tar -cf - . >&3
  ;;
esac
