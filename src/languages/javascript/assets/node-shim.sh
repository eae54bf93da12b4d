#!/bin/sh
# Stands in for node, because a test script may set NODE_OPTIONS afresh and so drop the hook.
if [ -z "$ASSAY_PROGRAM" ]; then
  # Turborepo drops the variables that it does not know.
  kept="$NODE_OPTIONS"
  . /assay/variables.sh
  NODE_OPTIONS="$kept"
  export ASSAY_PROGRAM="$(PATH="${PATH#*/assay/bin:}" && command -v node)"
fi
own="${NODE_OPTIONS#*"$ASSAY_NODE_OPTIONS"}"
case "$NODE_OPTIONS" in *"$ASSAY_NODE_OPTIONS"*) own="${NODE_OPTIONS%%"$ASSAY_NODE_OPTIONS"*}$own" ;; esac
# Beside another reporter, the script's own needs a destination.
case "$own $*" in
  *--test-reporter-destination*) ;;
  *--test-reporter*) own="$own --test-reporter-destination=stdout" ;;
esac
export NODE_OPTIONS="$ASSAY_NODE_OPTIONS $own"
exec "$ASSAY_PROGRAM" "$@"
