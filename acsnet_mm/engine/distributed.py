"""What MMEngine lacks for starting and ending a distributed job."""

import gc
import os
import subprocess
from datetime import timedelta

import torch
import torch.distributed as dist

from ..errors import InputError

#: Where each launcher puts RANK, WORLD_SIZE and LOCAL_RANK.
RANK_VARIABLES = {
    'pytorch': ('RANK', 'WORLD_SIZE', 'LOCAL_RANK'),
    'slurm': ('SLURM_PROCID', 'SLURM_NTASKS', 'SLURM_LOCALID'),
    'mpi': ('OMPI_COMM_WORLD_RANK', 'OMPI_COMM_WORLD_SIZE', 'OMPI_COMM_WORLD_LOCAL_RANK'),
}


def init_gloo(launcher: str, dist_cfg: dict) -> None:
    """Join the process group over gloo; MMEngine's own start-up needs CUDA."""
    for ours, theirs in zip(RANK_VARIABLES['pytorch'], RANK_VARIABLES[launcher], strict=True):
        os.environ[ours] = os.environ[theirs]
    if launcher == 'slurm' and 'MASTER_ADDR' not in os.environ:
        command = ['scontrol', 'show', 'hostname', os.environ['SLURM_NODELIST']]
        os.environ['MASTER_ADDR'] = subprocess.check_output(command, text=True).split()[0]
    os.environ.setdefault('MASTER_PORT', str(dist_cfg.get('port', 29500)))
    dist.init_process_group('gloo', timeout=timedelta(seconds=dist_cfg.get('timeout', 1800)))


def check_own_gpu(launcher: str) -> None:
    """Refuse more processes on a node than it has GPUs, before MMEngine's logger fails on it."""
    _, _, local_rank = RANK_VARIABLES[launcher]
    gpus = torch.cuda.device_count()
    if 0 < gpus <= int(os.environ.get(local_rank, 0)):
        raise InputError(
            f'each process needs a GPU of its own, and this node shows {gpus}. Start no more '
            'processes than that, or set CUDA_VISIBLE_DEVICES= to run them all on the CPU'
        )


def leave_process_group() -> None:
    """End a job whose runner is gone. Otherwise gloo's threads can abort the process at exit."""
    if dist.is_available() and dist.is_initialized():
        gc.collect()
        dist.barrier()
        dist.destroy_process_group()
        gc.collect()
