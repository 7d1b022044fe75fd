import numpy as np
import pytest

from acsnet_mm.evaluation.cross_validation import CrossValidation


def test_a_worked_example():
    labels = np.repeat(np.eye(3, 2, dtype=bool), 10, axis=0)  # ten dives, ten jumps, ten quiet
    probability = 0.1 + 0.8 * labels
    probability[:2] = [[0.1, 0.7], [0.01, 0.99]]
    probability[29, 0] = 0.87
    verdict = CrossValidation([f'v{i}' for i in range(30)], ['dive', 'jump'], labels, probability)
    assert verdict.text().splitlines()[1:-1] == [
        '  dive: found in 8 of its 10 videos, and wrongly in 1 of the 20 others',
        '  jump: found in 10 of its 10 videos, and wrongly in 2 of the 20 others',
        'dive was taken for jump in 2 videos.',
        '3 videos may be mislabelled. The likeliest:',
        '  v1 shows no sign of dive, and looks like jump',
        '  v0 shows no sign of dive',
        '  v29 looks like dive',
    ]


@pytest.mark.parametrize('seed', range(10))
def test_guessing_is_called_chance_first_and_blames_no_label(seed):
    rng = np.random.default_rng(seed)
    labels, guesses = rng.random((60, 4)) < 0.3, rng.random((60, 4)).round(seed % 3)
    verdict = CrossValidation(list(map(str, range(60))), list('abcd'), labels, guesses)
    assert verdict.text().startswith('The model is no better than chance')
    assert 'mislabelled' not in verdict.text()
