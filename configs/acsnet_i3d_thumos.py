_base_ = [
    '_base_/models/acsnet_model.py',
    '_base_/datasets/thumos_i3d.py',
    '_base_/schedules/adam.py',
    '_base_/default_runtime.py',
]

model = dict(num_classes=20, streams=['rgb', 'flow'], in_channels=1024)
test_evaluator = dict(decoder=dict(type='ACSNetDecoder', variant=4))

# The paper's row (Table 1), which `acsnet reproduce` prints beside yours.
published = dict(
    dataset='THUMOS14',
    features='I3D',
    mAP=[(0.3, 51.4), (0.4, 42.7), (0.5, 32.4), (0.6, 22.0), (0.7, 11.7)],
    average=32.0,
)
