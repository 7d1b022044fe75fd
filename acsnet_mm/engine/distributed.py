"""Starting and ending a distributed job on machines without a GPU."""

import gc
import os
import subprocess
from datetime import timedelta

import torch.distributed as dist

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


def leave_process_group() -> None:
    """End a job whose runner is gone. Otherwise gloo's threads can abort the process at exit."""
    if dist.is_available() and dist.is_initialized():
        gc.collect()
        dist.barrier()
        dist.destroy_process_group()
        gc.collect()
