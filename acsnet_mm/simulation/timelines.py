"""Made-up timelines, for a data set that needs no download."""

import numpy as np

ACTIONS = ('Dive', 'Jump', 'Lift', 'Serve', 'Swing', 'Throw')


def make_timelines(
    train: int = 72, test: int = 24, classes: int = 6, seed: int = 0, seconds: float = 90.0
) -> dict[str, dict]:
    """Videos in ActivityNet's shape. Most repeat one action, some have two, a few have none.

    Args:
        train, test: The number of videos in each subset.
        seconds: Their typical duration.
    """
    rng = np.random.default_rng(seed)
    names = ACTIONS[:classes] if classes <= len(ACTIONS) else [f'Action{i}' for i in range(classes)]
    videos = {}
    for subset, count in (('train', train), ('test', test)):
        for index in range(count):
            duration = round(seconds * rng.uniform(0.6, 1.4), 1)
            labels = [names[index % classes]]
            if index % 5 == 4:
                labels.append(names[rng.integers(classes)])
            annotations: list[dict] = []
            start, quiet = rng.uniform(0, 0.2 * duration), index % 13 == 12
            while not quiet and (end := start + rng.uniform(3, 9)) < duration:
                label = labels[len(annotations) % len(labels)]
                annotations.append(dict(label=label, segment=[round(start, 1), round(end, 1)]))
                start = end + rng.uniform(4, 24)
            video = dict(subset=subset, duration=duration, annotations=annotations)
            videos[f'{subset}_{index:03d}'] = video
    return videos
