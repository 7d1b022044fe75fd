# BMN from video-level labels alone: it trains on the segments that "acsnet pseudo-label" wrote.
_base_ = ['bmn_anet12.py']

train_dataloader = dict(dataset=dict(pseudo_labels='work_dirs/pseudo_labels'))
