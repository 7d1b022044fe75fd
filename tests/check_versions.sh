#!/usr/bin/env bash
# Install the wheel as a user would, on another Python than that of .python-version, and test it
# outside the checkout. This downloads torch, several GB, and the default extractor's model.
#
#   tests/check_versions.sh PYTHON [TEST...]
#
# PYTHON is a version, which uv finds or downloads, or an interpreter's path.
set -euo pipefail
cd "$(dirname "$0")/.."
python=$1
shift
if [ $# = 0 ]; then
    set -- tests/test_own_videos_guide.py tests/extraction tests/cli/test_extract.py \
        tests/formats tests/report/test_figure.py
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"${PYTHON:-python3}" -m venv "$work/uv"
"$work/uv/bin/pip" install --quiet uv
uv=$work/uv/bin/uv
"$uv" build --quiet --out-dir "$work"
cp -r benchmarks configs docs requirements tests tools pyproject.toml "$work"
cd "$work"
unset PYTHONPATH

"$uv" venv --quiet --python "$python" venv
"$uv" pip install --quiet --python venv -r requirements/video.txt ./*.whl pytest
venv/bin/python --version
venv/bin/python -m pytest --quiet --disable-warnings "$@"
