#!/usr/bin/env bash
# Installs the committed code from a wheel and from a git URL, each read-only under a path with spaces,
# and runs the demo and a reading from there with an empty cache. Run it as a user who is not root.
set -euo pipefail
[ "$(id -u)" != 0 ] || { echo "run this as a user who is not root" >&2; exit 2; }
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d -t "stroke kb.XXXXXX")
trap 'for kb in "$scratch"/*/env/bin/kb; do KB_HOME="${kb%/env/*}/home" "$kb" db stop; done
      chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
git clone -q "$checkout" "$scratch/source"

for way in wheel git; do
  mkdir "$scratch/$way" && cd "$scratch/$way"
  export KB_HOME="$PWD/home" KB_CACHE="$PWD/cache"
  python3 -m venv env
  if [ $way = wheel ]; then
    env/bin/pip wheel -q --no-deps ../source
    env/bin/pip install -q ./*.whl
  else
    env/bin/pip install -q "git+$(python3 -c 'import pathlib; print(pathlib.Path("../source").resolve().as_uri())')"
  fi
  chmod -R a-w env
  env/bin/python - <<'PYTHON'
import numpy
from kb.runtime.folders import PACKAGE_DATA
from PIL import Image

digits = numpy.load(PACKAGE_DATA / "bundled-test.npz")
row = numpy.hstack([digits["images"][digits["labels"].astype(int) == digit][0] for digit in (4, 0, 7)])
Image.fromarray(255 - row).resize((252, 84)).save("a number.png")
PYTHON
  SECONDS=0
  env/bin/kb demo | grep Accuracy
  echo "$way: the first demo took $SECONDS s"
  for run in first second; do
    SECONDS=0
    [ "$(env/bin/kb recognize "a number.png" 2>"$run.log")" = 407 ]
    echo "$way: the $run reading took $SECONDS s"
  done
  grep -q Compiling first.log
  if grep Compiling second.log; then exit 1; fi
  env/bin/kb db stop
done
echo "Both installations work"
