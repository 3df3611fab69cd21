# shellcheck shell=bash
# Gets what the machine lacks: Debian's packages as root, otherwise conda-forge's into .tools/.
# Like its neighbours, this file is sourced from the top of the checkout.

readonly TOOLS=$PWD/.tools

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "$0" "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

can_use_apt() { ((EUID == 0)) && have apt-get; }

apt_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

apt_refresh() {
  # One dead source fails the update, though the others may have all that we need.
  [[ -n ${apt_refreshed-} ]] || apt-get update -qq >&2 || true
  apt_refreshed=yes
}

# Runs a command under a policy that keeps new packages from starting their daemons. A machine with
# a policy of its own keeps it.
without_services() (
  policy=/usr/sbin/policy-rc.d
  if [[ ! -e $policy ]]; then
    trap 'rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' >"$policy" && chmod +x "$policy" || exit
  fi
  "$@"
)

# apt_install PACKAGE...
apt_install() {
  local package missing=()
  for package; do
    apt_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  apt_refresh
  DEBIAN_FRONTEND=noninteractive without_services \
    apt-get install -qq --no-install-recommends --no-remove "${missing[@]}" >&2
}

# conda_create PREFIX FILE: makes PREFIX from an environment file, unless that is already done.
conda_create() {
  local prefix=$1 file=$2 conda
  cmp -s "$file" "$prefix/.made-from" && return
  for conda in micromamba mamba conda; do
    have "$conda" || continue
    say "Installing from conda-forge into $prefix"
    rm -rf "$prefix"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
      "$conda" env create --quiet --prefix "$prefix" --file "$file" >&2 || return
    cp "$file" "$prefix/.made-from"
    return
  done
  cat >&2 <<END
Installing ${prefix##*/} from conda-forge takes micromamba, mamba or conda, and none is on PATH.
On a cluster, look for one with "module avail". Otherwise install micromamba, a single file that
needs no root (https://mamba.readthedocs.io), and run this again.
END
  return 1
}

# conda_install NAME SPEC...: makes the environment .tools/NAME.
conda_install() {
  local name=$1
  shift
  mkdir -p "$TOOLS"
  {
    printf 'channels: [conda-forge, nodefaults]\ndependencies:\n'
    printf '  - %s\n' "$@"
  } >"$TOOLS/$name.yml"
  conda_create "$TOOLS/$name" "$TOOLS/$name.yml"
}

# provide COMMAND DEBIAN_PACKAGE CONDA_SPEC...: puts COMMAND on PATH. An empty DEBIAN_PACKAGE means
# that Debian has none.
provide() {
  local command=$1 package=$2
  shift 2
  PATH+=:$TOOLS/$command/bin
  have "$command" && return
  [[ -n $package ]] && can_use_apt && apt_install "$package" && return
  conda_install "$command" "$@"
}

# python_install NAME REQUIREMENT...: makes the virtual environment .tools/NAME.
python_install() {
  local prefix=$TOOLS/$1 python=python3
  shift
  [[ -f $prefix/.made-from && $(<"$prefix/.made-from") == "$*" ]] && return
  if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
    if can_use_apt && apt_install python3-venv; then
      python=/usr/bin/python3
    else
      conda_install python 'python>=3.11' || return
      python=$TOOLS/python/bin/python
    fi
  fi
  say "Installing $* into $prefix"
  "$python" -m venv --clear "$prefix" &&
    "$prefix/bin/pip" install --quiet --disable-pip-version-check "$@" >&2 &&
    echo "$*" >"$prefix/.made-from"
}
