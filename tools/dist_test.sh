#!/usr/bin/env bash
# Test with one process for each GPU, or over gloo where there is none.
USAGE="usage: dist_test.sh CONFIG CHECKPOINT PROCESSES [options of test.py]"
exec bash "$(dirname "$0")/launch.sh" test.py "${3:?$USAGE}" "$1" "$2" "${@:4}"
