#!/bin/sh
# Stands in for ctest. All that a test program prints is kept, since it may name the tests inside that program.
PATH="${PATH#/assay/bin:}" exec "$ASSAY_PROGRAM" --output-junit "/assay/out/$$.xml" \
  --test-output-size-passed 16000000 --test-output-size-failed 16000000 "$@"
