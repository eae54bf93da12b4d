#!/bin/sh
# Stands in for bun. A script that Bun runs starts Bun itself and not this, so it gets the flags in a variable.
flags="--reporter=junit --reporter-outfile=/assay/out/$$.xml"
[ "$1" = test ] || BUN_OPTIONS="$flags $BUN_OPTIONS" exec "$ASSAY_PROGRAM" "$@"
PATH="${PATH%%/assay/bin:*}${PATH#*/assay/bin:}" exec "$ASSAY_PROGRAM" "$@" $flags
