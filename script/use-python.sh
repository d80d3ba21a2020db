# Sourced by the other scripts, with $root set.

# Puts on PATH a virtual environment in .toolchain/ that holds the Python package and its tools.
use_python() {
  venv=$root/.toolchain/python
  package=$root/clients/python
  # The path is part of it because a virtual environment cannot be moved.
  wanted=$(echo "$root" | cat - "$package/pyproject.toml" "$package/requirements-dev.txt" | cksum)
  if [ "$(cat "$venv/installed" 2>/dev/null)" != "$wanted" ]; then
    if ! python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "The Python client needs Python 3.11 or later on PATH as python3, with its venv module." >&2
      exit 1
    fi
    echo "Installing the Python package and its tools into .toolchain/" >&2
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check \
      --requirement "$package/requirements-dev.txt" --editable "$package[temporal]" >&2
    echo "$wanted" >"$venv/installed"
  fi
  export PATH="$venv/bin:$PATH"
}
