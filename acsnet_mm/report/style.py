"""The colours that the report and the figure share."""

from collections.abc import Sequence

from ..structures import Localization

_CURVES = {
    'actionness': '#0d9467',
    'foreground': '#64748b',
    'action': '#0d9467',
    'context': '#e08a00',
}
_PALETTE = (
    '#2f6fde', '#d6456b', '#8b5cd6', '#0b96ad', '#a8682a',
    '#c74bb5', '#6f8f1e', '#e2572b', '#4b4fb0', '#3d7a6c',
)  # fmt: skip


def class_colours(localizations: Sequence[Localization]) -> dict[str, str]:
    """A colour for each class that is known, detected or annotated, in alphabetical order."""
    labels: set[str] = set()
    for video in localizations:
        labels.update(video.class_scores, video.events.labels, video.questions.labels)
        if video.truth:
            labels.update(video.truth.labels)
    return {label: _PALETTE[i % len(_PALETTE)] for i, label in enumerate(sorted(labels))}


def curve_colours(localizations: Sequence[Localization]) -> dict[str, str]:
    """A colour for each curve that these videos have, in their order."""
    names = dict.fromkeys(name for video in localizations for name in video.curves)
    return {name: _CURVES.get(name, _PALETTE[i % len(_PALETTE)]) for i, name in enumerate(names)}
