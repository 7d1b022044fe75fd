_base_ = [
    '_base_/models/acsnet_plus_model.py',
    '_base_/datasets/features.py',
    '_base_/schedules/short.py',
    '_base_/default_runtime.py',
]

test_dataloader = dict(batch_size=8)
test_evaluator = dict(decoder=dict(type='LevelDecoder'))
