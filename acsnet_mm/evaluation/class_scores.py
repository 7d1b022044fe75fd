"""Video-level class scores, by which unlabelled proposals become detections."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, listing
from ..formats import match_names
from ..formats.json_files import read_json, write_results_json
from ..formats.outputs import GENERATOR
from ..formats.text import expect, located, to_label, to_number
from ..structures import Detections, Events

CLASS_SCORES = 'class_scores.json'

#: By video name, the score of each class.
ClassScores = Mapping[str, Mapping[str, float]]


class ScoreTable(ClassScores):
    """Class scores that stay arrays until a video's are asked for, in a twentieth of the memory.

    Example:
        >>> ScoreTable(['jump', 'run'], {'a': np.array([0.5, 0.25])})['a']
        {'jump': 0.5, 'run': 0.25}
    """

    def __init__(self, classes: Sequence[str], rows: Mapping[str, np.ndarray]) -> None:
        self.classes = classes
        self.rows = rows

    def __getitem__(self, video: str) -> dict[str, float]:
        return dict(zip(self.classes, self.rows[video].tolist(), strict=True))

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def _scores(entry: Any, classes: list[Any]) -> dict[str, float]:
    if isinstance(entry, dict):
        pairs = list(entry.items())
    elif all(isinstance(item, dict) for item in expect(entry, list, 'its entry')):
        if any('segment' in item for item in entry):
            raise InputError('this is a file of detections, not of video-level scores')
        pairs = [(item.get('label'), item.get('score')) for item in entry]
    elif len(classes) == len(entry):
        pairs = list(zip(classes, entry, strict=True))
    else:
        raise InputError(f'its {len(entry)} scores need as many names under "class"')
    scores = {to_label(label): to_number(score, 'a score') for label, score in pairs}
    if min(scores.values(), default=0) < 0:
        raise InputError('a score is negative: give probabilities, not logits')
    return scores


def read_class_scores(path: str | Path) -> ClassScores:
    """Read a JSON file, or the one that testing ACSNet left in a work folder.

    Under ``"results"`` or at the top level, each video has ``[{"label", "score"}]``, as in
    ActivityNet's classification task; or ``{label: score}``; or a list of scores, whose names
    are under ``"class"``.
    """
    path = Path(path).expanduser()
    path = path / CLASS_SCORES if path.is_dir() else path
    if not path.exists():
        raise InputError(f'{path} is missing; "acsnet test" writes one into its work folder')
    document = read_json(path)
    classes = expect(document.get('class', []), list, f'{path}: "class"')
    scores = {}
    for video, entry in expect(document.get('results', document), dict, f'{path}: it').items():
        with located(f'{path}: video {video!r}'):
            scores[video] = _scores(entry, classes)
    return scores


def write_class_scores(path: str | Path, scores: ClassScores) -> None:
    """Write ``{"results": {video: {label: score}}}``."""
    write_results_json(path, {'generator': GENERATOR}, scores.items())


def label_proposals(proposals: Detections, scores: ClassScores, top: int = 2) -> Detections:
    """Give each proposal each of its video's ``top`` best classes, and the product of the scores.

    Raises:
        InputError: If a video has no class scores.
    """
    names = match_names(proposals, scores)
    if missing := [name for name in proposals if name not in names]:
        raise InputError(f'{len(missing)} videos have no class scores: {listing(missing)}')
    detections = {}
    for name, found in proposals.items():
        best = sorted(scores[names[name]].items(), key=lambda item: -item[1])[:top]
        detections[name] = Events(
            np.tile(found.segments, (len(best), 1)),
            [label for label, _ in best for _ in range(len(found))],
            np.outer([score for _, score in best], found.scores).ravel(),
        )
    return detections
