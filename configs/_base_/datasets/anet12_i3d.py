_base_ = ['features.py']

data_root = 'data/ActivityNet12'
train_dataloader = dict(dataset=dict(time_grid=dict(fps=25, stride=16)))
test_dataloader = dict(dataset=dict(time_grid=dict(fps=25, stride=16)))
test_evaluator = dict(iou='0.5:0.05:0.95')
