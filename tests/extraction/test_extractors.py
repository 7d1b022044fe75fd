import importlib
import json
from pathlib import Path

import numpy as np
import pytest
import torch

from acsnet_mm import InputError
from acsnet_mm.extraction import build_extractor, extract_cached, extract_video, make_settings
from acsnet_mm.extraction.registry import network_input
from acsnet_mm.extraction.video import Snippet
from acsnet_mm.formats.extractor_settings import difference
from tests.video_files import noise_frame, save_tiny_model, write_video

SNIPPETS = [Snippet([noise_frame(8 * i + j) for j in range(8)], np.arange(8.0)) for i in range(3)]
CPU = torch.device('cpu')


def rgb_stream(*model):
    return build_extractor(make_settings([str(part) for part in model]), 'cpu').streams['rgb']


def assert_close(found, expected):
    """To the precision of 16-bit arithmetic."""
    assert np.linalg.norm(found - expected) < 0.03 * np.linalg.norm(expected)


def test_the_default_model_sees_a_frame_as_it_would_a_still_clip():
    from transformers import XCLIPVisionModel

    try:
        stream = build_extractor(make_settings(), 'cpu').streams['rgb']
    except InputError as error:
        if not isinstance(error.__cause__, OSError):
            raise
        pytest.skip(str(error))  # it has not been downloaded, and there is no network
    found = stream(SNIPPETS)
    assert isinstance(stream.network.config, XCLIPVisionModel.config_class)
    for layer in stream.network.encoder.layers:
        layer.num_frames = 8
    clip = network_input([SNIPPETS[1].frames[4]] * 8, 224, stream.mean, stream.std, CPU)
    with torch.no_grad():
        assert_close(found[1], stream.network.float()(clip).pooler_output[0].numpy())


@pytest.mark.parametrize('kind', ['ViTForImageClassification', 'VideoMAEModel', 'ViTMAEModel'])
def test_image_and_video_transformers_give_repeatable_features(tmp_path, kind):
    model = getattr(importlib.import_module('transformers'), kind)
    sizes = dict(hidden_size=12, num_hidden_layers=1, num_attention_heads=2, intermediate_size=8)
    model(model.config_class(image_size=32, **sizes)).save_pretrained(tmp_path)
    first, second = (rgb_stream(tmp_path)(SNIPPETS) for _ in range(2))
    assert first.shape == (3, 12)
    np.testing.assert_array_equal(first, second)
    assert_close(rgb_stream(tmp_path)(SNIPPETS[1:2])[0], first[1])


@pytest.mark.parametrize(
    ('file', 'key'),
    [
        ('preprocessor_config.json', None),
        ('processor_config.json', 'image_processor'),
        ('processor_config.json', 'video_processor'),
        ('video_preprocessor_config.json', None),
    ],
)
def test_a_models_own_normalisation_is_used_and_recorded_settings_keep_theirs(tmp_path, file, key):
    settings = make_settings([str(save_tiny_model(tmp_path))])
    with_imagenet = build_extractor(settings)
    colours = dict(image_mean=[0.2] * 3, image_std=[0.4] * 3)
    (tmp_path / file).write_text(json.dumps({key: colours} if key else colours))
    recorded = json.loads(json.dumps(build_extractor(settings).settings))
    stream = build_extractor(recorded).streams['rgb']
    assert (stream.mean, stream.std) == ([51] * 3, [102] * 3)
    if file != 'preprocessor_config.json':  # as a model of release 0.2.0 was trained
        again = build_extractor(with_imagenet.settings)
        assert again.streams['rgb'].mean == with_imagenet.streams['rgb'].mean
        assert again.settings == with_imagenet.settings and difference(recorded, again.settings)


def test_the_cache_is_by_file_and_extractor(tmp_path):
    extractor = build_extractor(make_settings([str(save_tiny_model(tmp_path / 'model'))]))
    video, cache, loads = write_video(tmp_path / 'a.mkv', 2, draw=noise_frame), tmp_path / 'c', []

    def extract(settings=extractor.settings):
        return extract_cached(video, settings, lambda: loads.append(1) or extractor, cache)

    first, again = extract(), extract()
    assert len(loads) == 1 and (again.duration, again.grid, again.damage) == (2, first.grid, None)
    np.testing.assert_array_equal(np.c_[first.rgb, first.flow], np.c_[again.rgb, again.flow])
    [entry] = cache.iterdir()
    entry.write_bytes(entry.read_bytes()[:500])
    assert extract().duration == 2 and len(loads) == 2
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    assert 'truncated' in extract().damage and extract().duration < 1.2 and len(loads) == 3
    assert extract().damage and list(cache.iterdir()) == [entry]
    extract(extractor.settings | dict(stride=4))
    assert len(loads) == 4


def test_weights_are_known_by_their_content(tmp_path):
    one, copy, other = (
        build_extractor(make_settings([str(save_tiny_model(tmp_path / name, seed))])).settings
        for name, seed in [('one', 0), ('copy', 0), ('other', 1)]
    )
    assert difference(one, copy) is None
    assert 'rgb.model' in difference(one, other)
    save_tiny_model(tmp_path / 'one', seed=2)
    with pytest.raises(InputError, match='not the weights'):
        build_extractor(one)


def test_a_model_folder_never_runs_code(tmp_path):
    config = json.loads((save_tiny_model(tmp_path) / 'config.json').read_text())
    (tmp_path / 'own.py').write_text(f'open({str(tmp_path / "ran")!r}, "w")')
    own = dict(model_type='own', auto_map=dict(AutoConfig='own.Config', AutoModel='own.Model'))
    (tmp_path / 'config.json').write_text(json.dumps(config | own))
    with pytest.raises(InputError, match='cannot load the model'):
        rgb_stream(tmp_path)
    assert not (tmp_path / 'ran').exists()


def save_recognizer(folder, pattern, **backbone):
    """One of MMAction2's own configs, with a small backbone and random weights."""
    importlib.import_module('acsnet_mm.plugin')
    import mmaction
    from mmaction.registry import MODELS
    from mmengine import Config, DefaultScope

    shipped = Path(mmaction.__file__).parent / '.mim' / 'configs' / 'recognition'
    config = Config.fromfile(sorted(shipped.glob(pattern))[0])
    config.model.backbone.merge(backbone)
    config.val_pipeline = [dict(type='CenterCrop', crop_size=32)]
    config.dump(folder / 'config.py')
    with DefaultScope.overwrite_default_scope('mmaction'):
        model = MODELS.build(config.model)
    model.eval()
    torch.save({'state_dict': model.state_dict()}, folder / 'weights.pth')
    return model, [str(folder / 'config.py'), str(folder / 'weights.pth')]


SMALL_3D = dict(depth=18, base_channels=8, inflate=(1, 1, 1, 1))


def test_a_recognizer_gives_what_mmaction_computes(tmp_path):
    from mmaction.structures import ActionDataSample

    model, files = save_recognizer(tmp_path, 'i3d/*-r50_8xb8-32x2x1*', **SMALL_3D)
    snippet = Snippet([frame[:32, :32] for frame in SNIPPETS[0].frames], SNIPPETS[0].times)
    clip = torch.from_numpy(np.stack(snippet.frames)).permute(3, 0, 1, 2)[None]
    data = model.data_preprocessor(dict(inputs=[clip], data_samples=[ActionDataSample()]))
    with torch.no_grad():
        expected = model.extract_feat(data['inputs'])[0].mean((2, 3, 4)).numpy()
    assert_close(rgb_stream(*files)([snippet]), expected)


def test_a_backbone_with_layers_of_mmaction_is_built(tmp_path):
    _, files = save_recognizer(tmp_path, 'r2plus1d/*.py', depth=18, base_channels=8)
    assert rgb_stream(*files)(SNIPPETS[:1]).shape == (1, 64)


def test_recognizers_are_rebuilt_without_their_config(tmp_path):
    (tmp_path / 'rgb').mkdir(), (tmp_path / 'flow').mkdir()
    _, rgb = save_recognizer(tmp_path / 'rgb', 'tsm/*-r50_8xb16-1x1x8-50e_k*', depth=18)
    _, flow = save_recognizer(tmp_path / 'flow', 'tsn/*-flow.py', depth=18)
    extractor = build_extractor(make_settings(rgb, flow))
    Path(rgb[0]).unlink(), Path(flow[0]).unlink()
    again = build_extractor(json.loads(json.dumps(extractor.settings)))
    video = write_video(tmp_path / 'a.mp4', 0.6)
    first, second = extract_video(video, extractor), extract_video(video, again)
    assert first.rgb.shape == first.flow.shape == (1, 512)
    assert first.grid.to_dict() == dict(fps=25, stride=16)
    np.testing.assert_array_equal([first.rgb, first.flow], [second.rgb, second.flow])
    wrong = extractor.settings['rgb'] | dict(checkpoint=flow[1], digest=None)
    with pytest.raises(InputError, match='does not fit'):
        build_extractor(extractor.settings | dict(rgb=wrong))


def test_stored_settings_never_name_code(tmp_path):
    call = dict(type='os.mkdir', path=str(tmp_path / 'ran'))
    recognizer = dict(type='Recognizer', checkpoint='', dimensions=2, size=32, mean=[0], std=[1])
    for stream in (
        call,
        recognizer | dict(backbone=call),
        recognizer | dict(backbone=dict(type='ResNet', depth=18, act_cfg=call)),
        recognizer | dict(backbone=dict(type='ResNet', depth=18, _scope_='other')),
        recognizer | dict(backbone=dict(type='ResNet'), custom_imports=dict(imports=['this'])),
    ):
        with pytest.raises(InputError, match=r'unknown extractor|plain words|custom_imports'):
            build_extractor(make_settings() | dict(rgb=stream))
    assert not (tmp_path / 'ran').exists()
