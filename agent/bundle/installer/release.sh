# A release is a folder with one version of the agent, its settings and its installer. The link `current` names the
# one in use, so that a single rename upgrades or goes back.

# download URL FILE [CA_FILE]. Never through a proxy, as the agent uses none.
download() {
  if has curl; then
    curl -fsS --noproxy '*' --connect-timeout 20 --speed-time 60 ${3:+--cacert "$3"} -o "$2" "$1"
  else
    wget -nv --no-proxy --timeout=60 --tries=1 ${3:+"--ca-certificate=$3"} -O "$2" "$1"
  fi
}

fetch_bundle() {
  ca=${own_ca:-$HUB_CA}
  [ -z "$ca" ] || say "$ca" >"$downloads/ca.pem"
  say "Downloading the Warpwatch agent $version for $machine from $hub"
  failure=$(download "$hub/install/$bundle_file" "$downloads/bundle" "${ca:+$downloads/ca.pem}" 2>&1) ||
    refuse "Could not download the agent. Check the hub's address and certificate, and the room in $(dirname "$downloads"): $(one_line "$failure")"
  [ "$(sha256sum <"$downloads/bundle")" = "$bundle_sha256  -" ] ||
    refuse "The bundle has another checksum than this installer pins. Copy a new command from the hub."
}

unpack_release() {
  release=$(mktemp -d "$base/releases/$version-XXXXXX")
  chmod 755 "$release"
  failure=$(tar -xzf "$downloads/bundle" --no-same-owner -C "$release" 2>&1) ||
    refuse "Could not unpack the agent: $(one_line "$failure")"
  [ -z "$ca" ] || cat "$downloads/ca.pem" >"$release/ca.pem"
  print_settings "${ca:+$release/ca.pem}" >"$release/settings"
  cat "$0" >"$release/installer.sh"
}

try_release() {
  failure=$(NODE_OPTIONS='' "$release/node" -e '
    try { require(process.argv[1]) } catch (error) { console.error(error.message); process.exit(1) }
  ' "$release/warpwatch.node" 2>&1) || refuse "The agent cannot run on this host: $(one_line "$failure")"
}

switch_to() {
  ln -sfn "$1" "$base/current.new"
  mv -fT "$base/current.new" "$base/current"
}

write_control() {
  write_file "$base/control" 755 <<CONTROL
#!/bin/sh
# Works with no hub. Takes --start, --stop, --release-driver or --uninstall.
exec sh $(shell_word "$base/current/installer.sh") --$mode ${prefix:+--prefix $(shell_word "$prefix") }"\${@:---help}"
CONTROL
}

remove_other_releases() {
  for other in "$base"/releases/*; do
    [ "$other" = "$release" ] || rm -rf "$other" || warn "Could not remove $other."
  done
}
