_base_ = [
    '_base_/models/acsnet.py',
    '_base_/datasets/thumos_unt.py',
    '_base_/schedules/adam.py',
    '_base_/default_runtime.py',
]

model = dict(num_classes=20, in_channels=1024)
test_evaluator = dict(decoder=dict(type='ACSNetDecoder', variant=4))

# The paper's row (Table 1), which `acsnet reproduce` prints beside yours.
published = dict(
    dataset='THUMOS14',
    features='UntrimmedNet',
    mAP=[(0.3, 40.3), (0.4, 33.8), (0.5, 26.7), (0.6, 16.8), (0.7, 9.2)],
    average=25.4,
)
