# The paper's method, for any data root.
_base_ = [
    '_base_/models/acsnet_model.py',
    '_base_/datasets/features.py',
    '_base_/schedules/auto.py',
    '_base_/default_runtime.py',
]

test_evaluator = dict(decoder=dict(type='ACSNetDecoder', variant=4))
