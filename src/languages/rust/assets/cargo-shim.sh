#!/bin/sh
# Stands in for cargo. The report is all that `cargo test` prints, with each test program's source named in JSON.
case $1 in +*) toolchain=$1 && shift ;; *) toolchain= ;; esac
case $1 in test | t) shift ;; *) exec "$ASSAY_PROGRAM" $toolchain "$@" ;; esac
for word; do
  shift
  case $word in -q | --quiet | -v | -vv | --verbose | --no-fail-fast) ;; *) set -- "$@" "$word" ;; esac
done
report=/assay/out/$$.txt
PATH="${PATH#/assay/bin:}" CARGO_TERM_QUIET=false CARGO_TERM_VERBOSE=false "$ASSAY_PROGRAM" $toolchain test \
  --no-fail-fast --message-format=json-render-diagnostics "$@" >"$report" 2>&1
code=$?
grep -v '^{"reason":' "$report"
exit $code
