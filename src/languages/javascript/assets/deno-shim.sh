#!/bin/sh
# Stands in for deno.
case $1 in
  test)
    shift
    PATH="${PATH%%/assay/bin:*}${PATH#*/assay/bin:}" exec "$ASSAY_PROGRAM" test "--junit-path=/assay/out/$$.xml" "$@"
    ;;
  task)
    shift
    case $1 in -q | --quiet) shift ;; esac
    found=$("$ASSAY_PROGRAM" run --quiet --no-config --no-lock --allow-read /assay/deno-task.mjs "$1")
    [ -n "$found" ] || exec "$ASSAY_PROGRAM" task "$@"
    folder=$(printf '%s\n' "$found" | head -n 1)
    settings=$(mktemp -d)/deno.json
    printf '%s\n' "$found" | tail -n 1 >"$settings"
    PATH="$PATH:$folder/node_modules/.bin" exec "$ASSAY_PROGRAM" task --config "$settings" --cwd "$folder" "$@"
    ;;
esac
exec "$ASSAY_PROGRAM" "$@"
