ACCOUNT=warpwatch-agent
CAPABILITIES='CAP_SYS_PTRACE CAP_DAC_READ_SEARCH CAP_SYSLOG'

system_locate() {
  base=$(readlink -m "$prefix/opt/warpwatch-agent")
  state=$prefix/var/lib/warpwatch-agent
  unit=warpwatch-agent.service
  unit_file=$prefix/etc/systemd/system/$unit
  umask 022
}

system_check() {
  [ -d "$prefix/run/systemd/system" ] ||
    refuse "This host does not run systemd. Use --user, which works for root too and starts the agent through cron."
  need systemctl useradd userdel runuser getent chown
}

system_prepare() {
  if ! getent passwd "$ACCOUNT" >/dev/null; then
    # Where USERGROUPS_ENAB is off, an uninstall leaves the group, and useradd refuses to make it again.
    getent group "$ACCOUNT" >/dev/null && own_group=--gid=$ACCOUNT || own_group=--user-group
    useradd --system "$own_group" --no-create-home --home-dir "$state" --shell /usr/sbin/nologin "$ACCOUNT"
    : >"$base/made-account"
  fi
  mkdir -p "$state"
  chmod 700 "$state"
  chown "$ACCOUNT:" "$state"
}

system_as_agent() {
  runuser -u "$ACCOUNT" -- "$@"
}

# Naming a group that does not exist would keep the unit from starting.
device_groups() {
  for group in video render; do
    ! getent group "$group" >/dev/null || printf '%s ' "$group"
  done
}

system_unit() {
  if [ "$capabilities" = yes ]; then granted=$CAPABILITIES homes=read-only; else granted='' homes=yes; fi
  cat <<UNIT
# Rewritten by each upgrade. Make changes with: systemctl edit $unit
[Unit]
Description=Warpwatch agent
After=network.target nss-user-lookup.target nvidia-persistenced.service
RequiresMountsFor=$(unit_word "$base") $(unit_word "$state")
StartLimitIntervalSec=0

[Service]
User=$ACCOUNT
SupplementaryGroups=$(device_groups)
# NVML and CUDA make missing device files through the setuid nvidia-modprobe, which NoNewPrivileges disarms.
ExecStartPre=-+/bin/sh -c 'test -e /dev/nvidia0 || timeout -k 5 60 nvidia-smi -L >/dev/null 2>&1 || true'
ExecStartPre=-+/bin/sh -c 'test -e /dev/nvidia-uvm || timeout -k 5 20 nvidia-modprobe -u -c 0 >/dev/null 2>&1 || true'
$(service_lines)
AmbientCapabilities=$granted
CapabilityBoundingSet=$granted
NoNewPrivileges=yes
# PrivateDevices and ProtectClock would hide the GPUs, ProtectProc and PrivateUsers their users,
# and ProtectKernelModules the driver's files. V8 cannot run under MemoryDenyWriteExecute.
ProtectSystem=strict
ReadWritePaths=$(unit_word "$state")
ProtectHome=$homes
PrivateTmp=yes
ProtectKernelTunables=yes
ProtectControlGroups=yes
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
LockPersonality=yes
RemoveIPC=yes
SystemCallArchitectures=native
SystemCallFilter=@system-service
# The capabilities are for reading /proc, not for reaching into a job.
SystemCallFilter=~@debug process_vm_readv process_vm_writev open_by_handle_at
SystemCallErrorNumber=EPERM

[Install]
WantedBy=multi-user.target
UNIT
}

system_start() {
  system_unit | write_file "$unit_file" 644
  start_unit
  say "The agent runs as the user $ACCOUNT, and starts at boot. Its log: journalctl -u $unit"
  if [ "$capabilities" = yes ]; then
    say "It holds $CAPABILITIES, to see every user's processes and the kernel log."
    say "That lets it read any file, which is close to root. To decline, run this again with --no-capabilities."
  else
    say "It holds no capabilities, so what this host hides from ordinary users is reported as unknown."
  fi
}

system_stop() {
  [ ! -e "$unit_file" ] || systemctl stop "$unit"
}

system_release_driver() {
  systemctl reload "$unit"
}

system_remove() {
  remove_unit
  [ ! -e "$base/made-account" ] || userdel "$ACCOUNT" || warn "Could not remove the user $ACCOUNT."
}
