# No weights are published. The measured results, and which data they are on, are in
# docs/results.md; none has been measured on real THUMOS14 or ActivityNet features.
Collections:
  - Name: ACSNet
    README: docs/method.md
    Paper:
      Title: "ACSNet: Action-Context Separation Network for Weakly Supervised Temporal Action Localization"
  - Name: ACSNet+
    README: docs/acsnet-plus.md
  - Name: Baselines
    README: docs/baselines.md

Models:
  - Name: acsnet_i3d_thumos
    In Collection: ACSNet
    Config: configs/acsnet_i3d_thumos.py
    Metadata: {Training Data: THUMOS14, Features: I3D}
  - Name: acsnet_i3d_anet12
    In Collection: ACSNet
    Config: configs/acsnet_i3d_anet12.py
    Metadata: {Training Data: ActivityNet v1.2, Features: I3D}
  - Name: acsnet_i3d_anet13
    In Collection: ACSNet
    Config: configs/acsnet_i3d_anet13.py
    Metadata: {Training Data: ActivityNet v1.3, Features: I3D}
  - Name: acsnet_i3d_ucf_crime
    In Collection: ACSNet
    Config: configs/acsnet_i3d_ucf_crime.py
    Metadata: {Training Data: UCF-Crime, Features: I3D}
  - Name: acsnet_unt_thumos
    In Collection: ACSNet
    Config: configs/acsnet_unt_thumos.py
    Metadata: {Training Data: THUMOS14, Features: UntrimmedNet}
  - Name: acsnet_plus_i3d_thumos
    In Collection: ACSNet+
    Config: configs/acsnet_plus_i3d_thumos.py
    Metadata: {Training Data: THUMOS14, Features: I3D}
  - Name: acsnet_plus_i3d_anet12
    In Collection: ACSNet+
    Config: configs/acsnet_plus_i3d_anet12.py
    Metadata: {Training Data: ActivityNet v1.2, Features: I3D}
  - Name: acsnet_plus_i3d_anet13
    In Collection: ACSNet+
    Config: configs/acsnet_plus_i3d_anet13.py
    Metadata: {Training Data: ActivityNet v1.3, Features: I3D}
  - Name: acsnet_plus_i3d_ucf_crime
    In Collection: ACSNet+
    Config: configs/acsnet_plus_i3d_ucf_crime.py
    Metadata: {Training Data: UCF-Crime, Features: I3D}
  - Name: mil_i3d_thumos
    In Collection: Baselines
    Config: configs/mil_i3d_thumos.py
    Metadata: {Training Data: THUMOS14, Features: I3D}
  - Name: basnet_i3d_thumos
    In Collection: Baselines
    Config: configs/basnet_i3d_thumos.py
    Metadata: {Training Data: THUMOS14, Features: I3D}
  - Name: cola_i3d_thumos
    In Collection: Baselines
    Config: configs/cola_i3d_thumos.py
    Metadata: {Training Data: THUMOS14, Features: I3D}
  - Name: delu_i3d_thumos
    In Collection: Baselines
    Config: configs/delu_i3d_thumos.py
    Metadata: {Training Data: THUMOS14, Features: I3D}
