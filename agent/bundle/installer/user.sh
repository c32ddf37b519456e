# A home folder may be shared, so the folder and the unit are this machine's own. They go by host name, because
# cloned nodes share a machine id and diskless ones make a new one at each boot.
user_locate() {
  [ -d "${HOME-}" ] || refuse "HOME is not a folder."
  host=$(printf '%s' "$(uname -n)" | tr -c 'A-Za-z0-9._-' _)
  base=$(readlink -m "${prefix:-$HOME}/.local/share/warpwatch-agent/$host-$(uname -m)")
  state=$base/state
  unit=warpwatch-agent-$host.service
  unit_file=${XDG_CONFIG_HOME:-$HOME/.config}/systemd/user/$unit
  # su and sudo do not set it, and systemctl needs it to find the user's manager.
  export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-/run/user/$(id -u)}"
  umask 077
}

user_check() {
  need setsid
}

user_prepare() {
  mkdir -p "$state"
}

user_as_agent() {
  "$@"
}

lingers() {
  [ "$(loginctl show-user "$(id -u)" --property=Linger 2>/dev/null)" = Linger=yes ]
}

# Without lingering, a user unit stops at logout and does not start at boot.
can_use_unit() {
  why_no_unit="systemd runs no manager for this user"
  systemctl --user show-environment >/dev/null 2>&1 || return 1
  ! lingers || return 0
  why_no_unit="lingering was refused (root can allow it: loginctl enable-linger $(id -un))"
  loginctl --no-ask-password enable-linger "$(id -un)" 2>/dev/null && lingers || return 1
  say "Turned on lingering, so that your services outlive your logins. To undo it: loginctl disable-linger"
}

user_unit() {
  cat <<UNIT
[Unit]
Description=Warpwatch agent
# Other machines that share this home folder must not start it.
ConditionHost=$(uname -n)
StartLimitIntervalSec=0

[Service]
$(service_lines)

[Install]
WantedBy=default.target
UNIT
}

# set_cron_entry [LINE]: replaces this install's line, and no other. A crontab that cannot be read is never written.
set_cron_entry() {
  why_no_cron="cron is not installed"
  has crontab || return 1
  if ! table=$(crontab -l 2>/dev/null); then
    why_no_cron="crontab said: $(one_line "$(LC_ALL=C crontab -l 2>&1)")"
    case $why_no_cron in *"no crontab"*) ;; *) return 1 ;; esac
  fi
  if ! failure=$({
    [ -z "$table" ] || say "$table" | grep -avxF "$(cron_entry)" || true
    [ $# -eq 0 ] || say "$1"
  } | crontab - 2>&1); then
    why_no_cron="crontab said: $(one_line "$failure")"
    return 1
  fi
}

# At boot, cron may run before a network home is mounted.
cron_entry() {
  say "@reboot b=$(shell_word "$base"); test -d \"\$b\" || sleep 120; \"\$b/current/supervise\" \"\$b\"" | sed 's/%/\\%/g'
}

add_cron_entry() {
  set_cron_entry "$(cron_entry)" && : >"$base/in-crontab"
}

remove_cron_entry() {
  [ -e "$base/in-crontab" ] || return 0
  set_cron_entry || warn "Remove the agent's @reboot line with crontab -e: $why_no_cron."
  rm -f "$base/in-crontab"
}

# own_process NAME: prints the recorded process id if it is still ours. After a reboot it may be anyone's.
own_process() {
  pid=$(cat "$base/$1.pid" 2>/dev/null) && grep -qsF "$base/" "/proc/$pid/cmdline" && say "$pid"
}

stop_process() {
  pid=$(own_process "$1") || return 0
  kill "$pid" 2>/dev/null || return 0
  tenths=300
  while own_process "$1" >/dev/null && [ $((tenths -= 1)) -gt 0 ]; do sleep 0.1; done
  [ "$tenths" -gt 0 ] || kill -KILL "$pid"
}

warn_about_logout() {
  if [ -n "${SLURM_JOB_ID-}" ]; then
    warn "The agent will end with Slurm job $SLURM_JOB_ID. Install it from outside a job."
  elif [ "$(id -u)" != 0 ] && [ "$(busctl get-property org.freedesktop.login1 /org/freedesktop/login1 \
    org.freedesktop.login1.Manager KillUserProcesses 2>/dev/null)" = "b true" ]; then
    warn "The agent will not survive logout: logind has KillUserProcesses=yes, and $why_no_unit."
  fi
}

arrange_cron() {
  if ! add_cron_entry; then
    warn "The agent will not survive a reboot: $why_no_unit, and $why_no_cron. After one, run: $(shell_word "$base/control") --start"
  elif [ -r /proc/1/comm ] && ! grep -qsxE 'f?crond?' /proc/[0-9]*/comm; then
    warn "The agent is in your crontab, but no cron daemon runs, so it may not survive a reboot."
  else
    say "Cron starts it at boot, since $why_no_unit."
  fi
}

start_supervisor() {
  setsid "$base/current/supervise" "$base" 9>&-
  settle
  own_process agent >/dev/null || refuse "The agent did not stay up. See $base/agent.log"
  say "The agent runs in the background. Its log: $base/agent.log"
}

user_start() {
  user_stop
  if [ "$autostart" = no ]; then
    user_remove
    start_supervisor
    say "It will not survive a reboot, because of --no-autostart."
  elif can_use_unit; then
    remove_cron_entry
    mkdir -p "$(dirname "$unit_file")"
    user_unit | write_file "$unit_file" 644
    start_unit --user
    say "The agent outlives logout and starts at boot. Its log: journalctl --user -u $unit"
  else
    remove_unit --user
    start_supervisor
    arrange_cron
    warn_about_logout
  fi
}

user_stop() {
  [ ! -e "$unit_file" ] || systemctl --user stop "$unit" ||
    refuse "Could not stop $unit. Try again from a login of this user's own."
  stop_process supervisor
  stop_process agent
}

user_release_driver() {
  if [ -e "$unit_file" ]; then
    systemctl --user reload "$unit"
  else
    pid=$(own_process agent) || refuse "The agent is not running."
    kill -USR2 "$pid"
  fi
}

user_remove() {
  remove_unit --user
  remove_cron_entry
}
