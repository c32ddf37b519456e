#!/bin/sh
# Plays the administration tool that it is linked as, and records the call. Its state is in $STAND_IN,
# where the files user-manager, may-linger, kills-at-logout, fails-once and kept-group say what kind of host this is.
tool=${0##*/}
echo "$tool $*" >>"$STAND_IN/calls"

service_runs() {
  [ -e "$STAND_IN/service.pid" ] && grep -qsa . "/proc/$(cat "$STAND_IN/service.pid")/cmdline"
}

stop_service() {
  ! service_runs || kill "$(cat "$STAND_IN/service.pid")"
  while service_runs; do sleep 0.1; done
  rm -f "$STAND_IN/service.pid"
}

start_service() {
  eval "set -- $(sed -n 's/^ExecStart=//p' "$UNITS"/*.service | sed 's/%%/%/g; s/\$\$/\\$/g')"
  "$@" </dev/null >>"$STAND_IN/journal" 2>&1 9>&- &
  echo "$!" >"$STAND_IN/service.pid"
}

case "$tool $*" in
  "systemctl --user show-environment") test -e "$STAND_IN/user-manager" ;;
  systemctl*" restart "*) stop_service && { rm "$STAND_IN/fails-once" 2>/dev/null || start_service; } ;;
  systemctl*" stop "*) stop_service ;;
  systemctl*" is-active "*) service_runs ;;
  "loginctl show-user "*) test -e "$STAND_IN/lingers" && echo Linger=yes ;;
  loginctl*" enable-linger "*) test -e "$STAND_IN/may-linger" && : >"$STAND_IN/lingers" ;;
  busctl*) test -e "$STAND_IN/kills-at-logout" && echo "b true" ;;
  "crontab -l") cat "$STAND_IN/crontab" 2>/dev/null || ! echo "no crontab for alice" >&2 ;;
  "crontab -") cat >"$STAND_IN/crontab" ;;
  "id -u") echo "${STAND_IN_UID:-1000}" ;;
  "id -un") echo alice ;;
  sudo*) STAND_IN_UID=0 exec "$@" ;;
  runuser*) shift 3 && exec "$@" ;;
  useradd*" --user-group "*) test ! -e "$STAND_IN/kept-group" && : >"$STAND_IN/account" ;;
  useradd*) : >"$STAND_IN/account" ;;
  userdel*) rm "$STAND_IN/account" ;;
  "getent passwd "*) test -e "$STAND_IN/account" ;;
  "getent group warpwatch-agent") test -e "$STAND_IN/kept-group" ;;
  "getent group "*) test "$2" = video ;;
esac
