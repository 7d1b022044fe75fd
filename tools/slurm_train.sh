#!/usr/bin/env bash
# Train under Slurm. Reads GPUS, GPUS_PER_NODE, CPUS_PER_TASK, SRUN_ARGS, PORT and PYTHON.
set -euo pipefail
: "${3:?usage: slurm_train.sh PARTITION JOB_NAME CONFIG [options of train.py]}"

GPUS=${GPUS:-8}
GPUS_PER_NODE=${GPUS_PER_NODE:-$((GPUS < 8 ? GPUS : 8))}
export MASTER_PORT=${PORT:-$((12000 + RANDOM % 20000))}

# On its first import, MMEngine's yapf writes a cache that another process could read half of.
"${PYTHON:-python}" -c 'import yapf' 2>/dev/null || true

# shellcheck disable=SC2086  # SRUN_ARGS holds several arguments
exec srun -p "$1" --job-name="$2" --gres="gpu:$GPUS_PER_NODE" --ntasks="$GPUS" \
    --ntasks-per-node="$GPUS_PER_NODE" --cpus-per-task="${CPUS_PER_TASK:-5}" \
    --kill-on-bad-exit=1 ${SRUN_ARGS:-} \
    "${PYTHON:-python}" -u "$(dirname "$0")/train.py" "$3" --launcher=slurm "${@:4}"
