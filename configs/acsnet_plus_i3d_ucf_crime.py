_base_ = [
    '_base_/models/acsnet_plus_model.py',
    '_base_/datasets/ucf_crime_i3d.py',
    '_base_/schedules/short.py',
    '_base_/default_runtime.py',
]

model = dict(num_classes=13, streams=['rgb', 'flow'], in_channels=1024)
test_dataloader = dict(batch_size=8)
test_evaluator = dict(decoder=dict(type='LevelDecoder'))
