# shellcheck shell=bash
# The environment in which the scripts build and test the Python package. Source build.sh first.
# shellcheck disable=SC2154

# install_python_tools: makes it once for each Python and each list of requirements, and sets `venv` to its folder.
install_python_tools() {
  local requirements=$root/scripts/lib/requirements.txt python=${WICK_PYTHON:-python3}
  install_packages python
  venv=$cache_dir/venv-$({ cat "$requirements" && "$python" -VV; } | sha256sum | cut -c1-16)
  [[ ! -e $venv/complete ]] || return 0
  echo "Installing $requirements in $venv" >&2
  "$python" -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements"
  touch "$venv/complete"
}
