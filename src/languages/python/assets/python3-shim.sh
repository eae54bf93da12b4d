#!/bin/sh
# Stands in for python, because a Makefile or a script may set PYTHONPATH afresh and so drop the hook.
case ":$PYTHONPATH:" in
  *:/assay:*) ;;
  *) export PYTHONPATH="/assay${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
PATH="${PATH%%/assay/bin:*}${PATH#*/assay/bin:}"
exec "${0##*/}" "$@"
