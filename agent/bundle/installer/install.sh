# Replaces this shell, as NFS cannot remove a folder while a script in it is open.
# remove_everything EXIT_STATUS
remove_everything() {
  "${mode}_stop"
  "${mode}_remove"
  exec 9>&-
  [ "$mode" = user ] && shared=$(dirname "$base") || shared=''
  exec sh -c 'rm -rf "$2" "$3" || exit; rmdir "$4" 2>/dev/null; exit "$1"' sh "$1" "$base" "$state" "$shared"
}

# Undoes a run that failed or was interrupted, as far as $stage says that it got.
go_back() {
  status=$?
  trap '' HUP INT TERM PIPE
  set +e
  rm -rf "$downloads"
  case $stage/${previous:+upgrade} in
    unpacking/ | enrolling/)
      [ "$found_state" = yes ] || remove_everything "$status"
      rm -rf "$release"
      ;;
    unpacking/upgrade) rm -rf "$release" ;;
    enrolling/upgrade | starting/upgrade)
      "${mode}_stop"
      switch_to "$previous"
      rm -rf "$release"
      # A shell that starts with a signal ignored cannot trap it, and the supervisor must hear TERM.
      (trap - HUP INT TERM PIPE && exec "$base/control" --start) >/dev/null 9>&- &&
        warn "The upgrade was undone, and the earlier agent is running."
      ;;
  esac
  exit "$status"
}

# The token reaches only this one short-lived process, through its environment.
enrol() {
  (
    cd /
    export WARPWATCH_TOKEN="$token"
    "${mode}_as_agent" "$release/run-agent" --enrol-only
  ) </dev/null 9>&-
}

install_agent() {
  "${mode}_check"
  check_requirements
  token=''
  [ -t 0 ] || IFS= read -r token || true

  stage=downloading release='' previous=''
  downloads=$(mktemp -d)
  trap go_back EXIT
  trap 'exit 1' HUP INT TERM PIPE
  fetch_bundle

  mkdir -p "$base/releases"
  exec 9>"$base/installer.lock"
  # Anyone who can open it can hold it.
  chmod 600 "$base/installer.lock"
  flock -n 9 || refuse "Could not lock $base. Another installer is at work there, or its file system has no locks."
  previous=$(readlink "$base/current") || true
  [ -e "$state" ] && found_state=yes || found_state=no
  stage=unpacking
  unpack_release
  try_release
  "${mode}_prepare"

  # Two agents cannot share the state folder, so the earlier one pauses while the new one proves itself.
  stage=enrolling
  "${mode}_stop"
  enrol

  stage=starting
  switch_to "releases/${release##*/}"
  write_control
  "${mode}_start"

  stage=finished
  remove_other_releases
  [ -n "$previous" ] && outcome=Upgraded || outcome=Installed
  say "$outcome: the Warpwatch agent $version is in $base"
  say "To remove it: $(shell_word "$base/control") --uninstall"
}
