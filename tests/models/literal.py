"""The paper's equations for one video, as slowly and literally as they are printed."""

import math

import torch


def latent(components, features, which):
    """Eq. 9 for the positive (0) or negative (1) module."""
    module = components.negative if which else components.positive
    return module.conv2(module.conv1(features.T).relu())[0]


def cross_entropy(logits, label):
    return -sum(y * p.log() for y, p in zip(label, logits.softmax(0), strict=True))


def logistic(p, positive, negative):
    """Eq. 19."""
    return -sum(p[t].log() / len(positive) for t in positive) - sum(
        (1 - p[t]).log() / len(negative) for t in negative
    )


def gaussian(values, sigma=1.0):
    weights = {k: math.exp(-k * k / 2 / sigma**2) for k in range(-3, 4)}
    last = len(values) - 1
    rows = [
        sum(w * values[min(max(t + k, 0), last)] for k, w in weights.items())
        for t in range(len(values))
    ]
    return torch.stack(rows) / sum(weights.values())


def video(model, streams, labels, high=0.7, low=0.3):
    """Return the predictions, the unweighted losses and the sizes of the sets of Eq. 14, 20-22."""
    fb, ac, alpha = model.branches['fb'], model.branches['ac'], model.alpha
    n, steps = len(model.classes), range(len(streams[0]))
    widths, scaler = list(model.widths.values()), model.standardizer
    x = (
        ((torch.cat(streams, 1) - scaler.mean) / scaler.std)
        .clamp(-scaler.limit, scaler.limit)
        .split(widths, 1)
    )

    def fuse(rgb, flow):
        return alpha * rgb + (1 - alpha) * flow

    phi_s = [fb.attention[s](x[s])[:, 0].sigmoid() for s in (0, 1)]  # Eq. 2
    psi_s = [fb.classifier[s](x[s]).softmax(1) for s in (0, 1)]  # Eq. 3
    phi, psi = fuse(*phi_s), fuse(*psi_s)  # Eq. 4-5
    f_fg = [sum(phi_s[s][t] * x[s][t] for t in steps) / len(steps) for s in (0, 1)]  # Eq. 6
    f_bg = [sum((1 - phi_s[s][t]) * x[s][t] for t in steps) / len(steps) for s in (0, 1)]  # Eq. 7
    p_fg = [fb.classifier[s](f_fg[s]) for s in (0, 1)]  # Eq. 8
    p_bg = [fb.classifier[s](f_bg[s]) for s in (0, 1)]

    plus, minus = ([latent(ac.latent[s], x[s], which) for s in (0, 1)] for which in (0, 1))
    hat_fg = fuse(*[(plus[s] + minus[s]).sigmoid() for s in (0, 1)])  # Eq. 10, 13
    a_s = [plus[s].sigmoid() for s in (0, 1)]  # Eq. 11
    hat_a, hat_c = fuse(*a_s), fuse(*[(minus[s] - plus[s]).sigmoid() for s in (0, 1)])  # Eq. 12
    chosen = [t for t in steps if phi[t] > 0.5]  # Eq. 14
    both = torch.cat(x, 1)
    snippet = ac.classifier(both).softmax(1)  # Eq. 17
    offset = torch.zeros(len(steps), n, dtype=both.dtype)
    for t in chosen:
        for c in range(n):
            offset[t, c] = snippet[t, c] - snippet[t, n + c]  # Eq. 18

    y = [(c in labels) / max(len(labels), 1) for c in range(n)]
    extended = [[v / 2 for v in y + y], y + [0] * n, [0] * n + y]  # Eq. 1
    action_context = 0
    if chosen and labels:
        for attention, label in zip((hat_fg, hat_a, hat_c), extended, strict=True):
            pooled = sum(attention[t] * both[t] for t in chosen) / len(chosen)  # Eq. 15
            action_context += cross_entropy(ac.classifier(pooled), label)  # Eq. 16

    p_a = [t for t in steps if a_s[0][t] > high and a_s[1][t] > high]  # Eq. 20
    n_a = [t for t in steps if a_s[0][t] < low and a_s[1][t] < low]  # Eq. 21
    p_c = [t for t in steps if a_s[0][t] > high and a_s[1][t] < low]  # Eq. 22
    losses = dict(
        foreground=sum(cross_entropy(p, [float(not labels), *y]) for p in p_fg),
        background=sum(cross_entropy(p, [1] + [0] * n) for p in p_bg),
        action_context=action_context,
        guidance=logistic(hat_a, p_a, n_a) + logistic(hat_c, p_c, p_a + n_a),  # Eq. 23-25
        consistency=((hat_fg - gaussian(phi.detach())) ** 2).mean(),  # Eq. 26
        no_action=0 if labels else -sum((1 - a).log().mean() for a in (*phi_s, hat_a)),
    )
    predictions = dict(
        foreground=phi,
        class_probability=psi[:, 1:],
        action=hat_a,
        context=hat_c,
        offset=offset,
        video=sum(p[1:].softmax(0) for p in p_fg) / 2,
    )
    return predictions, losses, [len(each) for each in (chosen, p_a, n_a, p_c)]
