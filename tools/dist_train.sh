#!/usr/bin/env bash
# Train with one process for each GPU, or over gloo where there is none.
USAGE="usage: dist_train.sh CONFIG PROCESSES [options of train.py]"
exec bash "$(dirname "$0")/launch.sh" train.py "${2:?$USAGE}" "$1" "${@:3}"
