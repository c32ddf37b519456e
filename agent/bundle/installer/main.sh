main() {
  # Where sbin is a folder of its own, users and su may not have it on their path.
  [ -L /usr/sbin ] || PATH=$PATH:/usr/sbin:/sbin
  # A token for another purpose must not reach the agent.
  unset WARPWATCH_TOKEN WARPWATCH_TOKEN_FILE CDPATH
  parse_options "$@"
  [ "$(uname -s)" = Linux ] || refuse "The agent runs on Linux, and this host runs $(uname -s)."
  need sed grep tr cut readlink

  "${mode}_locate"
  case $base in *[[:cntrl:]]*) refuse "The agent's folder must not have control characters in its path." ;; esac
  [ "$action" = install ] || [ -d "$base" ] || refuse "No agent is installed in $base."
  if [ "$mode" = system ] && [ "$(id -u)" != 0 ]; then
    has sudo || refuse "--system needs root, and this host has no sudo. Run it as root, or use --user."
    say "Asking sudo for root."
    exec sudo sh "$0" "$@"
  fi
  load_settings

  case $action in
    install) install_agent ;;
    start) "${mode}_start" ;;
    stop) "${mode}_stop" ;;
    release-driver) "${mode}_release_driver" ;;
    uninstall)
      say "Removing the agent from $base. The hub keeps this host and its history until you delete it there."
      remove_everything 0
      ;;
  esac
}

main "$@"
