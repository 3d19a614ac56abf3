#!/bin/sh
# Keeps a binary in a private cache of the user who runs this, on a task's target. remote.py sends it.
#
#   look NAME PARENT TEMPORARY-FOLDERS CHECKSUM:SIZE...   reports the platform, the folder, and the binaries in it
#   store FOLDER UPLOAD CHECKSUM                          verifies an upload and moves it in
#
# Every sh in use has test -O, though POSIX does not ask for it.
# shellcheck disable=SC3067
set -fu

die() {
  printf '%s\n' "$*" >&2
  exit 1
}

# The parent may be open to all, so a folder that someone else made there is not to be trusted.
claim() { # PARENT
  cache=$1/kubego-$(id -u)
  (umask 077 && mkdir -p "$cache") && [ ! -L "$cache" ] && [ -O "$cache" ] && chmod 700 "$cache"
}

claim_default() { # TEMPORARY-FOLDERS
  # After become, HOME can still be the login user's.
  [ -O "${HOME:-}" ] && claim "$HOME/.cache" && return
  IFS=:
  for parent in $1; do
    [ -d "$parent" ] && claim "$parent" && return
  done
  return 1
}

look() {
  case $2 in
    '') claim_default "$3" ;;
    \~ | \~/*) claim "$HOME${2#?}" ;;
    *) claim "$2" ;;
  esac || die "user $(id -u) cannot have ${cache:-a folder} as a private cache; set kubego_cache_dir to a folder that this user can write"
  unset IFS
  mkdir -p "$cache/$1" && cd "$cache/$1" || exit
  printf '\nkubego:%s=%s\n' folder "$cache/$1" system "$(uname -s)" machine "$(uname -m)" node "$(uname -n)"
  shift 3
  for wanted; do
    file=${wanted%:*}
    if [ -x "$file" ] && [ $(($(wc -c <"$file"))) = "${wanted#*:}" ]; then
      touch "$file"
      echo "kubego:$file=present"
    fi
  done
  # A day's grace lets controllers with different versions share a host.
  find . -type f -mtime +0 -exec rm -f {} + 2>/dev/null || true
}

store() {
  draft=$(mktemp "$1/draft.XXXXXXXX") || exit
  trap 'rm -f "$draft"' EXIT
  cat "$2" >"$draft" && chmod 700 "$draft" || exit
  if command -v sha256sum >/dev/null; then
    sum=$(sha256sum <"$draft")
  else
    sum=$(shasum -a 256 <"$draft")
  fi || die "sha256sum or shasum is needed to verify the upload"
  [ "${sum%% *}" = "$3" ] ||
    die "the upload has the checksum ${sum%% *}, not $3; try again, and if it stays so, reinstall the collection"
  "$draft" --modules </dev/null >/dev/null ||
    die "it does not run from $1; if that is mounted noexec, set kubego_cache_dir to a folder that is not"
  mv -f "$draft" "$1/$3"
}

"$@"
