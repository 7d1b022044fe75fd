custom_imports = dict(imports=['acsnet_mm.plugin'], allow_failed_imports=False)
default_scope = 'mmaction'
runner_type = 'ACSNetRunner'

default_hooks = dict(
    logger=dict(type='LoggerHook', interval=100, log_metric_by_epoch=False),
    checkpoint=dict(type='SafeCheckpointHook', by_epoch=False, interval=200, max_keep_ckpts=3),
    fit=dict(type='FitHook'),
    seed=dict(type='SeedHook'),
    model_record=dict(type='ModelRecordHook'),
    resume=dict(type='ResumeHook'),
    work_folder=dict(type='WorkFolderHook'),
    collapse=dict(type='CollapseHook'),
)
find_unused_parameters = True  # some losses start late, and some need a video without action
log_processor = dict(type='LogProcessor', window_size=50, by_epoch=False)
env_cfg = dict(
    mp_cfg=dict(mp_start_method='fork', opencv_num_threads=0),
    dist_cfg=dict(backend='nccl'),  # gloo is used where there is no GPU
)

# For TensorBoard, add dict(type='TensorboardVisBackend').
visualizer = dict(type='Visualizer', vis_backends=[dict(type='LocalVisBackend')])

log_level = 'INFO'
load_from = None
resume = False
