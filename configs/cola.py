# CoLA for any data root: narrower and shorter than published. None is filled in from the data.
_base_ = ['cola_i3d_thumos.py']

data_root = None
model = dict(
    num_classes=None,
    in_channels=None,
    streams=None,
    hidden_channels=128,
    dropout=0.3,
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
optim_wrapper = dict(optimizer=dict(lr=1e-3))
test_evaluator = dict(decoder=dict(class_threshold=0.02, class_power=1.0))
