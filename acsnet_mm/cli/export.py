"""Write a trained model as ONNX, for features of any length.

The input "features" is (T, C) float32 as stored, the streams side by side. The outputs include
"class_curves", (T, N). The classes, the time grid and the decoder's settings are in the metadata.

example:
  acsnet export run/ --out model.onnx
"""

import argparse
from pathlib import Path

from .options import add_checkpoint_arguments, import_custom_modules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_checkpoint_arguments(parser)
    parser.add_argument('--out', metavar='FILE', type=Path, required=True, help='the file to write')


def run(args: argparse.Namespace) -> None:
    from ..apis import export_localizer

    import_custom_modules(args)
    export_localizer(args.checkpoint, args.out)
    print(f'Wrote {args.out}')
