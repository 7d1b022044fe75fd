"""Resuming with another number of steps than the checkpoint's run had."""

import copy
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from mmengine.runner import IterBasedTrainLoop, Runner


@contextmanager
def replanned_if_extended(runner: Runner) -> Iterator[None]:
    """Around a resume: if ``max_iters`` has changed, follow the config's schedule from there on.

    The checkpoint's schedulers would leave the added steps at their final rate of 0.
    """
    schedulers = runner.param_schedulers
    if not isinstance(runner.train_loop, IterBasedTrainLoop) or not isinstance(schedulers, list):
        yield
        return
    states = copy.deepcopy([scheduler.state_dict() for scheduler in schedulers])
    rates = [group['lr'] for group in runner.optim_wrapper.param_groups]
    yield
    if runner.message_hub.get_info('max_iters', runner.max_iters) == runner.max_iters:
        return
    for group, rate in zip(runner.optim_wrapper.param_groups, rates, strict=True):
        group['lr'] = rate
    for scheduler, state in zip(schedulers, states, strict=True):
        scheduler.load_state_dict(state)
    with warnings.catch_warnings():
        warnings.simplefilter('ignore')  # that the optimizer has not stepped yet
        for _ in range(runner.iter):
            for scheduler in schedulers:
                if not scheduler.by_epoch:
                    scheduler.step()
