# DELU for any data root: narrower and shorter than published. None is filled in from the data.
_base_ = ['delu_i3d_thumos.py']

data_root = None
model = dict(
    num_classes=None,
    in_channels=None,
    streams=None,
    hidden_channels=128,
    attention_channels=32,
    stream_channels=64,
    dropout=0.2,
    losses=dict(sparsity=dict(loss_weight=0.2)),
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
    optimizer=dict(lr=2e-4),
    constructor='WidthAwareConstructor',  # raises the rate for narrower features
    tuned_for=dict(channels=1024, lr=2e-4, max_lr=1e-3),
)
# A softmax over the classes gives each of a video's several labels a low probability.
test_evaluator = dict(decoder=dict(class_threshold=0.02, class_power=0.3))
