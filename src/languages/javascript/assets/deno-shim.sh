#!/bin/sh
# Stands in for deno.
[ "$1" = test ] || exec "$ASSAY_PROGRAM" "$@"
shift
PATH="${PATH%%/assay/bin:*}${PATH#*/assay/bin:}" exec "$ASSAY_PROGRAM" test "--junit-path=/assay/out/$$.xml" "$@"
