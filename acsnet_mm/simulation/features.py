"""Simulated two-stream features, which model what makes weak supervision hard.

The RGB stream mostly sees the scene, which outlasts the action (context). The flow stream sees
the action, a weaker echo of it in context, and unrelated motion. Visible boundaries differ from
the annotated ones. Scores on these features say nothing about scores on real ones.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

SNIPPET_SECONDS = 0.64
LATENT = 96


@dataclass(frozen=True)
class World:
    """How hard the data is.

    Attributes:
        signal: The strength of scenes and actions against the noise.
        context_motion: How much of an action's motion its context shows.
        context_snippets: By how much a scene outlasts its action on each side, on average.
        boundary_jitter: How far visible boundaries stray, as a share of the action's length.
    """

    signal: float = 1.5
    context_motion: float = 0.35
    context_snippets: float = 4.0
    boundary_jitter: float = 0.12


def drift(rng: np.random.Generator, length: int, width: int, memory: float) -> np.ndarray:
    """Unit-variance noise that is correlated over time."""
    noise = rng.standard_normal((length + 20, width))
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise, axis=0)[20:]


def coverage(length: int, start: float, end: float) -> np.ndarray:
    """The share of each snippet that lies in [start, end), both in snippets."""
    t = np.arange(length)
    return (np.minimum(t + 1, end) - np.maximum(t, start)).clip(0, 1)


def simulate(videos: dict, dim: int, seed: int, world: World) -> Iterator[tuple[str, list]]:
    """Yield (name, [rgb, flow]) for each video, each array (snippets, dim) float32."""
    classes = sorted({a['label'] for v in videos.values() for a in v['annotations']})
    n = len(classes)
    rng = np.random.default_rng(seed)

    def directions(count: int) -> np.ndarray:
        return rng.standard_normal((count, LATENT)) / np.sqrt(LATENT)

    venue = directions((n + 1) // 2)[rng.permutation(n) // 2]  # two classes share a venue
    scene = 0.75 * venue + 0.65 * directions(n)
    pose, motion, idle = directions(n), directions(n), directions(n)
    acting, moving, on_site = directions(3)
    mixing = rng.standard_normal((2, LATENT, dim)) / np.sqrt(LATENT)
    offset = rng.normal(-0.2, 0.4, (2, dim))

    for name, video in sorted(videos.items()):
        length = max(int(video['duration'] / SNIPPET_SECONDS), 1)
        action, site = np.zeros((2, length, n))
        for item in video['annotations']:
            c = classes.index(item['label'])
            start, end = (float(t) / SNIPPET_SECONDS for t in item['segment'])
            shift = rng.normal(0, 0.6 + world.boundary_jitter * max(end - start, 0), 2)
            seen = rng.uniform(0.4, 1.3) * coverage(length, start + shift[0], end + shift[1])
            before, after = rng.exponential(world.context_snippets, 2)
            action[:, c] = np.maximum(action[:, c], seen)
            site[:, c] = np.maximum(site[:, c], coverage(length, start - before, end + after))

        shot = np.cumsum(rng.random(length) < 0.1)
        shots = shot[-1] + 1
        present = sorted({classes.index(a['label']) for a in video['annotations']})
        if present:
            revisited = rng.choice(present, shots)[shot]
            site[np.arange(length), revisited] += (rng.random(shots) < 0.25)[shot]
        site = site.clip(0, 1)
        any_action = action.max(1, keepdims=True)
        context = site * (1 - any_action).clip(0)
        other_motion = (drift(rng, length, 1, 0.8) - 0.6).clip(0)

        rgb = 5 * site @ scene + 2 * site.max(1, keepdims=True) * on_site
        rgb += 1.5 * (action @ pose + any_action * acting)
        flow = 4 * action @ motion + 3 * (any_action + other_motion) * moving
        flow += 4 * world.context_motion * context @ (0.6 * idle + 0.8 * motion)

        streams = []
        nuisance = [(0.8, 0.7, 0.5, 0.6), (0.45, 0.4, 0.8, 0.5)]
        for s, latent in enumerate([rgb, flow]):
            per_video, per_shot, per_snippet, memory = nuisance[s]
            latent = world.signal * latent + per_video * rng.standard_normal(LATENT)
            latent += per_shot * rng.standard_normal((shots, LATENT))[shot]
            latent += per_snippet * drift(rng, length, LATENT, memory)
            raw = latent @ mixing[s] + offset[s] + 0.3 * rng.standard_normal((length, dim))
            streams.append((0.4 * raw.clip(0)).astype(np.float32))
        yield name, streams
