#!/usr/bin/env bash
# Install the wheel twice and test it outside the checkout: on the oldest Python with the lowest
# releases that requirements/ allows, and on the newest Python with the newest releases.
# This downloads two builds of torch, several GB each, and the default extractor's model.
#
#   tests/check_versions.sh OLDEST_PYTHON NEWEST_PYTHON [TEST...]
#
# A Python is a version, which uv finds or downloads, or an interpreter's path.
set -euo pipefail
cd "$(dirname "$0")/.."
oldest=$1 newest=$2
shift 2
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

status=0
for resolution in lowest-direct highest; do
    if [ $resolution = highest ]; then python=$newest; else python=$oldest; fi
    "$uv" venv --quiet --python "$python" $resolution
    "$uv" pip install --quiet --python $resolution --resolution $resolution \
        -r requirements/runtime.txt -r requirements/video.txt ./*.whl 'pytest>=8'
    $resolution/bin/python --version
    "$uv" pip freeze --quiet --python $resolution | grep -E '^(av|numpy|torch|transformers)=='
    $resolution/bin/python -m pytest --quiet --disable-warnings "$@" || status=1
done
exit $status
