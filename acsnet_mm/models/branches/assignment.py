"""The branch that makes ACSNet into ACSNet+, and how it is fitted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import torch
from mmaction.registry import MODELS
from mmengine.logging import MMLogger
from torch import Tensor

from ...progress import progress
from ..assignment.agreement import compare_with_acsnet, temporal_penalty
from ..assignment.cutoff import least_contrast
from ..assignment.description import tempo_for
from ..assignment.examples import (
    FOLDS,
    Example,
    choose_videos,
    label_matrix,
    make_example,
    stride_for,
)
from ..assignment.flicker import fill_gaps, measure_flicker
from ..assignment.lengths import clicked_lengths, length_prior, timed_lengths
from ..assignment.overlap import measure_overlap, rivalry_for
from ..assignment.presence import mean_descriptions, peak_response
from ..assignment.sampling import take_sample
from ..assignment.scenes import Scenes
from ..assignment.snippet_regression import SnippetRegression
from ..assignment.solver import (
    Separation,
    Solution,
    mean_of_video,
    solve,
)
from ..assignment.time_scale import typical_length
from ..packing import Packing
from .assignment_curves import AssignmentCurves
from .fitted import TrainingSet

#: A snippet's surroundings are as long as most training videos, but no longer than this many
#: rows times the description's tempo.
MAX_SURROUNDINGS = 512
#: ACSNet's branches read no times. Once enough are known to teach lengths, they keep this much.
SHARE_WITH_TIMES = 0.65
#: A piece of this share of the time scale, over the solution's strength, may well be noise.
NOISE = 0.07
#: In the last rounds, the curves are averaged over this share of such a piece on each side.
SMOOTHING = 0.2


@MODELS.register_module()
class AssignmentBranch(AssignmentCurves):
    """Assigns each training snippet to one of its video's labels, and learns from that.

    Differences within a scene decide where an action is, and the surroundings which classes are
    likely. Clicks and times, where training has them, constrain the assignment.
    docs/acsnet-plus.md has the method, and :class:`AssignmentCurves` the outputs.

    Args:
        rounds: How often the snippets are assigned anew in each fit that leaves out a fold. The
            fit on all folds goes on from those, for half as many.
        presence_power: Curves are multiplied by this power of their class's probability. That
            of a class with one video is a poor guess, and gets half the power.
        acsnet_weight: The share of ACSNet's own evidence, if it agrees fully with the assignment.
        rivalry: As for ``Separation``. By default it follows from how many actions happen at once.
        seed: Of the random features and the folds. It is not the run's, since no draw is better
            than another.
        separation: See :class:`~acsnet_mm.models.assignment.solver.Separation`.
    """

    learns_from_times = True

    def __init__(
        self,
        num_classes: int,
        in_channels: Sequence[int],
        alpha: float,
        rounds: int = 6,
        presence_power: float = 0.35,
        acsnet_weight: float = 0.9,
        rivalry: float | None = None,
        seed: int = 0,
        **separation: float,
    ) -> None:
        super().__init__(num_classes, in_channels, alpha, **separation)
        self.rounds = rounds
        self.presence_power = presence_power
        self.acsnet_weight = acsnet_weight
        self.given_rivalry = rivalry
        self.seed = seed

    def fit(self, videos: TrainingSet) -> None:
        # All numbers are drawn on the CPU, so that every device fits the same model.
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.seed)
            folds = choose_videos(videos.labels, videos.lengths, videos.timed)
            lengths = [videos.lengths[index] for index in folds]
            self._fit_to_features(videos, list(folds))
        stride = stride_for(lengths)
        examples, (solution, *judges), length = self._assign(videos, folds, stride)
        if (tempo := tempo_for(length)) > 1:
            MMLogger.get_current_instance().info(
                f'Actions last many snippets. Fitting again, with windows {tempo} times as long'
            )
            del examples, solution, judges
            self.describer.tempo.fill_(tempo)
            examples, (solution, *judges), length = self._assign(videos, folds, stride)
        usual_length = torch.tensor(lengths).float().quantile(0.75)
        self.surroundings.copy_(usual_length.clamp(max=MAX_SURROUNDINGS * tempo))
        self.filters.copy_(solution.filters)
        agreement, gain = compare_with_acsnet(solution)
        self.acsnet_share.fill_(self.acsnet_weight * agreement**3)
        self.acsnet_gain.fill_(gain)
        self._fit_lengths(solution, map(videos.known, folds), stride)
        if self.length_prior.any():
            self.acsnet_share *= SHARE_WITH_TIMES
        self._calibrate(examples, [each.filters for each in judges], videos)

        share = torch.cat([each.sum(dim=1) for each in solution.assignments]).clamp(max=1).mean()
        MMLogger.get_current_instance().info(
            f'Actions seem to fill {share:.0%} of the labelled videos, and to last about '
            f'{length:.0f} snippets. The attention branches get a weight of '
            f'{self.acsnet_share:.2f}, and the clean list needs a contrast of '
            f'{self.least_contrast:.2f}'
        )
        if self.flicker:
            MMLogger.get_current_instance().info(
                f'The features seem to flicker, so brief gaps are filled by {self.flicker:.0%}'
            )

    def _fit_to_features(self, videos: TrainingSet, indices: list[int]) -> None:
        """Fit what needs no labels."""
        batches = (batch for _, batch in videos.read(indices))
        features = (rows for batch in batches for rows in batch.packing.split(batch.features))
        lengths = [videos.lengths[index] for index in indices]
        sample = take_sample(features, lengths, [videos.labels[index] for index in indices])
        self.describer.fit(sample)
        self.familiarity.fit(sample.snippets)

    def _assign(
        self, videos: TrainingSet, folds: dict[int, int], stride: int
    ) -> tuple[list[Example], list[Solution], float]:
        """The examples, what :meth:`_solve` makes of them, and an action's typical length."""
        examples = list(self._read_examples(videos, folds, stride))
        solutions = self._solve(examples, stride)
        return examples, solutions, self._fit_time_scale(solutions[0], stride)

    def _read_examples(
        self, videos: TrainingSet, folds: dict[int, int], stride: int
    ) -> Iterator[Example]:
        for indices, batch in videos.read(list(folds)):
            split = batch.packing.split
            descriptions = split(self.describer(batch.features, batch.packing)[0].cpu())
            evidence = split(videos.predict(batch)['evidence'].cpu())
            for index, description, acsnet in zip(indices, descriptions, evidence, strict=True):
                told = videos.labels[index], videos.known(index), videos.labels_known[index]
                example = make_example(index, folds[index], description, acsnet, *told, stride)
                if len(example.description):
                    yield example

    @property
    def _fitting_separation(self) -> Separation:
        """With the rivalry as a number, since the fit runs on the CPU wherever the model is."""
        return replace(self.separation, rivalry=float(self.rivalry))

    def _cross_validate(
        self, regression: SnippetRegression, examples: list[Example]
    ) -> list[Solution]:
        """For each fold, a solution that leaves it out."""
        folds = set(range(FOLDS))
        return [
            solve(regression, examples, folds - {fold}, self._fitting_separation, self.rounds)
            for fold in progress(range(FOLDS), 'Cross-validating', leave=False)
        ]

    def _solve(self, examples: list[Example], stride: int) -> list[Solution]:
        """Set the rivalry, and return the solution on all folds and the cross-validated ones."""
        regression = SnippetRegression(examples, self.num_classes, self.separation.between_videos)
        self.rivalry.fill_(1.0 if self.given_rivalry is None else self.given_rivalry)
        judges = self._cross_validate(regression, examples)
        if self.given_rivalry is None:
            at_once = measure_overlap(examples, [each.filters for each in judges])
            self.rivalry.fill_(rivalry_for(at_once))
            if self.rivalry < 1:
                MMLogger.get_current_instance().info(f'About {at_once:.1f} actions happen at once')
                judges = self._cross_validate(regression, examples)
        if self.acsnet_weight:
            agreement = fmean(compare_with_acsnet(each)[0] for each in judges)
            regression.penalise(self.describer.temporal, temporal_penalty(agreement))
        # Now that the noise is known, the last rounds can look past it.
        self._fit_time_scale(judges[0], stride)
        separation, radius = self._fitting_separation, int(SMOOTHING * self.min_length / stride)
        folds, rounds = range(FOLDS), self.rounds // 2
        return [solve(regression, examples, folds, separation, rounds, judges, radius), *judges]

    def _fit_time_scale(self, solution: Solution, stride: int) -> float:
        """Set the flicker, the time scale and the least length. Returns an action's length."""
        self.flicker.fill_(measure_flicker(solution.examples, solution.curves))
        curves = []
        for each, own in zip(solution.examples, solution.curves, strict=True):
            if self.flicker:
                own = fill_gaps(own, Scenes(Packing([len(own)], 'cpu')), self.flicker.cpu())
            curves += list(own.T[each.labelled].numpy())
        length = stride * typical_length(curves)
        # By this a decoder smooths out noise, which lasts no longer than the description sees.
        self.time_scale.fill_(min(length, self.describer.reach))
        self.min_length.copy_(self.time_scale * min(NOISE / solution.strength, 0.8))
        return length

    def _fit_lengths(self, solution: Solution, known: Iterable[Tensor | None], stride: int) -> None:
        """Learn the classes' lengths from timed events, and from what is found around clicks."""
        lengths = [timed_lengths(each) for each in known if each is not None]
        scales = float(self.time_scale), float(self.min_length)
        for each, own in zip(solution.examples, solution.curves, strict=True):
            if each.has_clicks:
                curves = self._sharpened(
                    self._blended(own.to(self.filters), each.acsnet.to(self.filters))
                )
                lengths.append(clicked_lengths(each, curves.cpu(), *scales, stride))
        self.length_prior.copy_(length_prior(lengths, self.num_classes))

    def _calibrate(
        self, examples: list[Example], filters: list[Tensor], videos: TrainingSet
    ) -> None:
        """Fit the presence and the cut-off on each video's responses to its fold's ``filters``."""
        response_peaks, peaks = torch.empty(2, len(examples), self.num_classes)
        means = torch.empty(len(examples), 2, self.describer.width)
        separation = self._fitting_separation
        for row, each in enumerate(examples):
            responses = each.description @ filters[each.fold].T
            means[row] = mean_descriptions(each.description, responses)
            response_peaks[row] = peak_response(responses[:, :-1], mean_of_video)[0]
            peaks[row] = separation.curves(responses, mean_of_video).amax(dim=0)
        labels = label_matrix(examples, self.num_classes)
        folds = torch.tensor([each.fold for each in examples])
        presence = self.presence.fit(means, response_peaks, labels, folds)
        counts = labels.sum(dim=0)
        self.presence_powers.copy_(self.presence_power * counts / (counts + 1))
        weighted = self._weighted(peaks.to(self.filters), presence.to(self.filters))
        self.least_contrast.fill_(least_contrast(weighted.cpu(), labels))

        self.cross_validated = torch.full((len(videos.labels), self.num_classes), torch.nan).numpy()
        for each, probabilities in zip(examples, presence.numpy(), strict=True):
            if each.labels_known:
                self.cross_validated[each.index] = probabilities
