"""Ridge and logistic regression in closed form, or in a few Newton steps."""

import torch
from torch import Tensor


def ridge_regression(x: Tensor, y: Tensor, penalty: float) -> tuple[Tensor, Tensor]:
    """Fit (V, N) targets from (V, D) inputs.

    Returns:
        The (D, N) weights, and for each row what a fit without that row would predict.
    """
    wide = len(x) < x.shape[1]
    gram = x @ x.T if wide else x.T @ x
    gram.diagonal().add_(penalty)
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(gram))
    if wide:
        weights, leverage = x.T @ (inverse @ y), 1 - penalty * inverse.diagonal()
    else:
        weights, leverage = inverse @ (x.T @ y), ((x @ inverse) * x).sum(dim=1)
    return weights, y - (y - x @ weights) / (1 - leverage[:, None])


def platt_scaling(x: Tensor, y: Tensor, prior: Tensor, penalty: float = 0.05) -> Tensor:
    """The (D,) weights of a logistic regression of 0/1 targets (...) on (..., D) inputs.

    The targets are softened as if one more example of each kind had been wrong, so the weights
    stay finite where the examples are separable. With few examples they stay near ``prior``.
    """
    x, y, prior = x.flatten(0, -2).double(), y.flatten().double(), prior.double()
    positives = y.sum()
    y = torch.where(y > 0, (positives + 1) / (positives + 2), 1 / (len(y) - positives + 2))
    weights, damping = torch.zeros_like(prior), penalty * torch.eye(len(prior)).double()
    for _ in range(25):  # Newton's method
        p = (x @ weights).sigmoid()
        hessian = (x.T * (p * (1 - p))) @ x + damping
        step = torch.linalg.solve(hessian, x.T @ (p - y) + damping @ (weights - prior))
        weights -= step
        if step.abs().max() < 1e-4:
            break
    return weights.float()
