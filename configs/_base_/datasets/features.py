# Any data root. ACSNetRunner passes these two on to the data sets.
data_root = None
time_grid = dict()  # fps, stride and window, or segments; for a gt.json that records none

train_dataloader = dict(
    batch_size=8,
    num_workers=0,
    sampler=dict(type='ResumableSampler'),
    collate_fn=dict(type='collate_videos'),
    dataset=dict(
        type='FeatureDataset',
        data_root=None,
        time_grid=dict(),
        pipeline=[dict(type='SampleSnippets', max_snippets=96), dict(type='PackSnippetInputs')],
    ),
)
test_dataloader = dict(
    batch_size=1,
    num_workers=0,
    sampler=dict(type='DefaultSampler', shuffle=False),
    collate_fn=dict(type='collate_videos'),
    dataset=dict(
        type='FeatureDataset',
        data_root=None,
        time_grid=dict(),
        train_subset=None,
        test_mode=True,
        pipeline=[dict(type='PackSnippetInputs', meta_keys=['video', 'time_grid'])],
    ),
)
test_evaluator = dict(type='LocalizationMetric', iou='0.3:0.1:0.7', protocol='activitynet')
test_cfg = dict(type='TestLoop')
