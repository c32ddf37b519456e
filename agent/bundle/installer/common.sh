say() {
  printf '%s\n' "$*"
}

warn() {
  printf 'warpwatch: %s\n' "$*" >&2
}

refuse() {
  warn "$@"
  exit 2
}

has() {
  command -v "$1" >/dev/null 2>&1
}

need() {
  for tool in "$@"; do
    has "$tool" || refuse "This host lacks the command $tool. Install it and try again."
  done
}

one_line() {
  printf '%s' "$1" | tr '\n' ' ' | cut -c 1-400
}

shell_word() {
  printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"
}

unit_word() {
  printf '"%s"' "$(printf '%s' "$1" | sed 's/[\\"]/\\&/g; s/%/%%/g')"
}

# write_file PATH MODE: replaces the file with standard input in one step.
write_file() {
  cat >"$1.new" && chmod "$2" "$1.new" && mv -f "$1.new" "$1"
}

# The [Service] lines that the system unit and the user unit share. In a command, systemd also expands $.
service_lines() {
  cat <<UNIT
ExecStart=/bin/sh $(unit_word "$base/current/run-agent" | sed 's/\$/$$/g')
# Releases the driver for a while, for a GPU reset or a driver upgrade.
ExecReload=/bin/sh -c 'kill -USR2 \$\$MAINPID'
Restart=always
RestartSec=5
# The hub refused this host, or a setting is wrong.
RestartPreventExitStatus=2
TimeoutStopSec=30
SyslogIdentifier=warpwatch-agent
UMask=0077
UNIT
}

# Long enough for an agent that cannot start to end, and shorter than the pause before its restart.
settle() {
  sleep 2
}

# start_unit [--user]
start_unit() {
  systemctl "$@" daemon-reload
  systemctl "$@" --quiet enable "$unit"
  systemctl "$@" restart "$unit"
  settle
  systemctl "$@" --quiet is-active "$unit" || refuse "The agent did not stay up. See: journalctl ${1:+$1 }-u $unit"
}

# remove_unit [--user]
remove_unit() {
  [ -e "$unit_file" ] || return 0
  systemctl "$@" --quiet disable "$unit"
  rm -f "$unit_file"
  systemctl "$@" daemon-reload
  systemctl "$@" reset-failed "$unit" 2>/dev/null || true
}
