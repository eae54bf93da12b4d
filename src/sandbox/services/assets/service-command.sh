locate() { :; }
version() { set -- $SERVICE_RUN && echo "${1##*/}" "$(timeout 5 "$1" --version 2>&1 </dev/null | head -n 3)"; }
create() { :; }
# With the trap, this shell outlives the signal that stops the server, and so can be waited for.
start() { trap : TERM && cd /workspace && eval "$SERVICE_RUN"; }
ready() { cd /workspace && eval "$SERVICE_READY"; }
