#!/usr/bin/env bash
# Unpacks the Blender of a Debian release into a private folder, and prints the path of a script that runs it there.
# It needs apt, but no root, and installs nothing. Usage: install-blender.sh [SUITE]; trixie has 4.3, and sid the newest.
set -euo pipefail

suite=${1:-trixie}
folder=${XDG_CACHE_HOME:-$HOME/.cache}/rayfarm-tests/blender-$suite

if [ ! -x "$folder/blender" ]; then
  rm -rf "$folder"
  mkdir -p "$folder"/{root,apt/{lists,archives}/partial}
  cd "$folder"
  : >apt/status
  find_mirror() { apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' | awk '$1 !~ /security/ && /debian/ && !n++ { print $2 }'; }
  mirror=$(find_mirror)
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror:-http://deb.debian.org/debian} $suite main" >apt/sources.list
  # With an empty list of installed packages, apt fetches every library that Blender needs, the C library too.
  apt=(apt-get -qq -o "Dir::State=$folder/apt" -o "Dir::State::status=$folder/apt/status" -o "Dir::Cache=$folder/apt"
    -o "Dir::Etc::SourceList=$folder/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update >&2
  "${apt[@]}" install --yes --download-only --no-install-recommends blender python3-numpy python3-requests python3-cattr >&2
  find apt/archives -name '*.deb' -print0 | xargs -0 -P "$(nproc)" -I {} dpkg-deb --extract {} root
  rm -rf apt

  loader=$(find "$folder/root/usr/lib" -mindepth 2 -maxdepth 2 -name 'ld-linux*' -print -quit)
  libraries=$(printf '%s:' "$(dirname "$loader")"{,/blas,/lapack,/pulseaudio,/libproxy})$folder/root/usr/lib
  {
    echo '#!/usr/bin/env bash'
    printf 'export BLENDER_SYSTEM_RESOURCES=%q BLENDER_SYSTEM_PYTHON=%q\n' "$folder/root/usr/share/blender" "$folder/root/usr"
    printf 'exec %q --inhibit-cache --library-path %q %q "$@"\n' "$loader" "$libraries" "$folder/root/usr/bin/blender"
  } >blender.partial
  chmod +x blender.partial
  ./blender.partial --version >/dev/null
  mv blender.partial blender
fi
echo "$folder/blender"
