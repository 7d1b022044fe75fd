"""What a checkpoint says of its model: writing it, and acting on it."""

from collections.abc import Sequence

from mmaction.registry import HOOKS, TASK_UTILS
from mmengine.hooks import Hook
from mmengine.runner import Runner
from torch import Tensor, nn

from ...errors import InputError, listing
from ...formats import label_key
from ...models import WeakLocalizer
from ...models.class_layers import carry_over
from ..checkpoints import (
    check_extractor,
    decoder_of,
    describe_model,
    inference_settings,
    is_resuming,
    is_training,
    warn_if_unfinished,
)
from ..migration import upgrade
from ..modules import unwrap
from ..shapes import check_fits

ORIGIN = 'the checkpoint'
NOTHING_FITS = f'{ORIGIN} is of another kind of model: none of its weights fit'


def check_weights(model: nn.Module, weights: dict[str, Tensor], exactly: bool = False) -> None:
    """Refuse missing or misshapen weights, in whose place MMEngine would score random ones.

    Args:
        exactly: Also refuse a checkpoint that lacks a buffer, or holds anything more.
    """
    ours, theirs = (
        {name.removeprefix('module.'): getattr(x, 'shape', None) for name, x in each.items()}
        for each in (model.state_dict(), weights)
    )
    names = {*ours, *theirs} if exactly else ours.keys() & theirs
    names |= {name for name, _ in model.named_parameters()}
    if unfit := sorted(name for name in names if ours.get(name) != theirs.get(name)):
        raise InputError(f'{ORIGIN} was trained with another config: {listing(unfit, 3)} differ')


def _with_classes(
    model: WeakLocalizer, weights: dict[str, Tensor], trained: Sequence[str], wanted: Sequence[str]
) -> dict[str, Tensor]:
    """A checkpoint's parameters, with the rows of its classes moved to where they now belong."""
    old, new = (model.output_names([label_key(x) for x in each]) for each in (trained, wanted))
    result = {}
    for name, fresh in model.named_parameters():
        layer = name.rpartition('.')[0]
        if name in weights and layer in new and weights[name].shape[1:] == fresh.shape[1:]:
            result[name] = carry_over(weights[name], old[layer], fresh.detach().cpu(), new[layer])
        elif name in weights and weights[name].shape == fresh.shape:
            result[name] = weights[name]
    return result


def _check_classes(runner: Runner, classes: Sequence[str]) -> None:
    """Name the held-out classes that the model does not know, as each of them scores 0."""
    videos = getattr(runner.test_dataloader.dataset, 'videos', ())
    held_out = {label for video in videos for label in video.labels or ()}
    known = set(map(label_key, classes))
    if unknown := sorted(label for label in held_out if label_key(label) not in known):
        message = (
            f'the model knows {listing(map(repr, classes))}, but not these classes of the held-out '
            f'videos: {listing(map(repr, unknown))}'
        )
        if len(unknown) == len(held_out):
            raise InputError(f'{message}. Spell the labels as they were in training')
        runner.logger.warning(f'Some classes score 0: {message}')


@HOOKS.register_module()
class ModelRecordHook(Hook):
    """Saves all that inference needs in each checkpoint, and checks one that is loaded.

    Testing and resuming need the checkpoint's own model. Fine-tuning, which is training with
    ``load_from``, takes what fits and matches the classes by name.
    """

    priority = 'HIGHEST'  # other hooks see the checkpoint in today's format

    supervision: str | None = None

    def before_train(self, runner: Runner) -> None:
        self.supervision = getattr(runner.train_dataloader.dataset, 'metainfo', {}).get(
            'supervision'
        )
        TASK_UTILS.build(decoder_of(runner.cfg))  # checkpoints are useless with a faulty one

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        if isinstance(model := unwrap(runner.model), WeakLocalizer):
            data = runner.train_dataloader.dataset.metainfo
            checkpoint['meta']['acsnet'] = describe_model(runner.cfg, model, data)

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        model = unwrap(runner.model)
        fine_tuning = is_training(runner) and not is_resuming(runner)
        if not isinstance(model, WeakLocalizer):
            if not fine_tuning:
                check_weights(model, checkpoint.get('state_dict', checkpoint))
            return
        if fine_tuning and 'acsnet' not in checkpoint.get('meta', {}):
            names = {x.removeprefix('module.') for x in checkpoint.get('state_dict', checkpoint)}
            if names.isdisjoint(model.state_dict()):
                raise InputError(NOTHING_FITS)
            return  # plain weights, which MMEngine loads by their names
        settings = inference_settings(upgrade(checkpoint), ORIGIN)
        saved, weights = settings['model'], checkpoint['state_dict']
        widths = dict(zip(saved['streams'], saved['in_channels'], strict=True))
        check_fits(model, None if fine_tuning else saved['num_classes'], widths, ORIGIN)
        loader = runner.train_dataloader if is_training(runner) else runner.test_dataloader
        dataset = loader.dataset
        check_extractor(getattr(dataset, 'extractor', None), settings['extractor'], 'the data root')
        if fine_tuning:
            self._fine_tune(runner, checkpoint, settings['classes'], dataset.classes)
            return
        # A run of release 0.2.0 goes on under today's recipe, which fits other things at its end.
        older_run = is_resuming(runner) and settings.get('upgraded')
        check_weights(model, weights, exactly=not older_run)
        checkpoint['state_dict'] = {k: weights.get(k, v) for k, v in model.state_dict().items()}
        model.classes, self.supervision = settings['classes'], settings['supervision']

    def before_test(self, runner: Runner) -> None:
        if isinstance(model := unwrap(runner.model), WeakLocalizer):
            warn_if_unfinished(model, ORIGIN)
            if model.standardizer.fitted:  # or else the model says what is wrong
                _check_classes(runner, model.classes)
            for metric in runner.test_evaluator.metrics:
                metric.supervision = self.supervision

    def before_val(self, runner: Runner) -> None:
        if isinstance(unwrap(runner.model), WeakLocalizer):
            for metric in runner.val_evaluator.metrics:
                metric.supervision = self.supervision

    @staticmethod
    def _fine_tune(
        runner: Runner, checkpoint: dict, trained: Sequence[str], wanted: Sequence[str]
    ) -> None:
        model = unwrap(runner.model)
        taken = _with_classes(model, checkpoint['state_dict'], trained, wanted)
        if not taken:
            raise InputError(NOTHING_FITS)
        checkpoint['state_dict'] = model.state_dict() | taken
        known = set(map(label_key, trained))
        new = [name for name in wanted if label_key(name) not in known]
        message = f'Fine-tuning: {len(wanted) - len(new)} classes start from the checkpoint'
        if new:
            message += f', and these start afresh: {listing(new)}'
        if unfit := [name for name, _ in model.named_parameters() if name not in taken]:
            message += f'. These weights do not fit, and start afresh: {listing(unfit, 3)}'
        runner.logger.info(message)
