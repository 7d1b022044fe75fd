#!/usr/bin/env bash
# Start PROCESSES copies of a tool on this node: launch.sh TOOL PROCESSES [arguments]
# Reads NNODES, NODE_RANK, MASTER_ADDR and PORT. Runs $PYTHON if set, or else the active
# environment's Python if acsnet_mm is installed there, or else that of this checkout's .venv.
set -euo pipefail

if [[ $2 == -* ]]; then
    echo "error: the number of processes must come before the options, such as $2" >&2
    exit 2
fi

TOOLS=$(cd "$(dirname "$0")" && pwd)
if [ -z "${PYTHON:-}" ]; then
    PYTHON=python
    if ! command -v acsnet >/dev/null && [ -x "$TOOLS/../.venv/bin/python" ]; then
        PYTHON=$TOOLS/../.venv/bin/python
    fi
fi

# On its first import, MMEngine's yapf writes a cache that another process could read half of.
"$PYTHON" -c 'import yapf' 2>/dev/null || true

exec "$PYTHON" -m torch.distributed.run \
    --nnodes="${NNODES:-1}" --node_rank="${NODE_RANK:-0}" \
    --master_addr="${MASTER_ADDR:-127.0.0.1}" --master_port="${PORT:-29500}" \
    --nproc_per_node="$2" "$TOOLS/$1" --launcher pytorch "${@:3}"
