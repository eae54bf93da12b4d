#!/bin/sh
# Stands in for deno.
case $1 in
  test)
    shift
    report=/assay/out/$$.xml
    PATH="${PATH%%/assay/bin:*}${PATH#*/assay/bin:}" "$ASSAY_PROGRAM" test "--junit-path=$report" "$@"
    status=$?
    # It names files from this folder, and does not say which that is.
    [ ! -s "$report" ] || echo "<!-- $(printf %s "$PWD" | base64 | tr -d '\n') -->" >>"$report"
    exit $status
    ;;
  task)
    shift
    case $1 in --cwd) cd "$2" && shift 2 || exit ;; --cwd=*) cd "${1#*=}" && shift || exit ;; esac
    copy=$(mktemp -d)
    "$ASSAY_PROGRAM" run --quiet --no-config --no-lock --allow-read --allow-write="$copy" /assay/deno-task.mjs "$copy" || exit
    export INIT_CWD="${INIT_CWD:-$PWD}"
    # These options name files from the real folder.
    case $1 in -c | --config* | --env-file*) ;; *) mkdir -p "$copy$PWD" && cd "$copy$PWD" ;; esac
    exec "$ASSAY_PROGRAM" task "$@"
    ;;
esac
exec "$ASSAY_PROGRAM" "$@"
