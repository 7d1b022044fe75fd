_base_ = ['features.py']

data_root = 'data/UCF-Crime'
train_dataloader = dict(dataset=dict(time_grid=dict(segments=32)))
test_dataloader = dict(dataset=dict(time_grid=dict(segments=32)))
test_evaluator = dict(iou='0.1:0.1:0.5', frame_auc=True)
