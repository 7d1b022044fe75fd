# CoLA for any data root: narrower and shorter than published. None is filled in from the data.
_base_ = ['cola_i3d_thumos.py']

data_root = None
model = dict(
    num_classes=None,
    in_channels=None,
    streams=None,
    hidden_channels=128,
    background_class=True,
)
train_dataloader = dict(
    dataset=dict(
        time_grid=dict(_delete_=True),
        pipeline=[dict(type='SampleSnippets', max_snippets=96), dict(type='PackSnippetInputs')],
    )
)
test_dataloader = dict(dataset=dict(time_grid=dict(_delete_=True)))
train_cfg = dict(max_iters=600)
optim_wrapper = dict(
    optimizer=dict(lr=4e-4),
    constructor='WidthAwareConstructor',  # raises the rate for narrower features
    tuned_for=dict(channels=1024, lr=4e-4, max_lr=2e-3),
)
# A softmax over the classes gives each of a video's several labels a low probability.
test_evaluator = dict(decoder=dict(class_threshold=0.02, class_power=0.3))
