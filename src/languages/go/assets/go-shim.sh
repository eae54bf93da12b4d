#!/bin/sh
# Stands in for go. GOFLAGS=-json would also reach `go vet`, which then exits 0 whatever it finds.
# -C must be go's first flag, before the command or after it, so it is obeyed here.
enter() {
  case "$1" in
    -C | --C) cd "$2" && taken=2 ;;
    -C=* | --C=*) cd "${1#*=}" && taken=1 ;;
    *) taken=0 ;;
  esac || exit 1
}
enter "$@"
shift $taken
[ "$1" = test ] || exec "$ASSAY_PROGRAM" "$@"
shift
enter "$@"
shift $taken
PATH="${PATH#/assay/bin:}" "$ASSAY_PROGRAM" test -json -count=1 "$@" >"/assay/out/$$.json"
