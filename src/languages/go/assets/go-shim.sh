#!/bin/sh
# Stands in for go. GOFLAGS=-json would also reach `go vet`, which then exits 0 whatever it finds.
[ "$1" = test ] || exec "$ASSAY_PROGRAM" "$@"
shift
PATH="${PATH#/assay/bin:}" "$ASSAY_PROGRAM" test -json -count=1 "$@" >"/assay/out/$$.json"
