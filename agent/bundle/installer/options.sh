usage() {
  cat <<'USAGE'
Usage: echo TOKEN | sh agent.sh --hub URL --system|--user [OPTION]...
Installs the Warpwatch agent, or upgrades it and keeps its earlier options.

  --system            a systemd service under its own user; asks sudo for root
  --user              under the home folder, without root
  --name NAME         the host's name in the hub (default: its host name)
  --label KEY=VALUE   a label; repeat it for more
  --ca FILE           the CA that signed the hub's certificate
  --no-capabilities   (--system) withhold the capabilities; --capabilities grants them again
  --no-autostart      (--user) run now, but leave systemd and cron alone; --autostart undoes it
  --prefix DIR        stands in for / (--system) or the home folder (--user)

Instead of installing: --start, --stop, --release-driver, --uninstall
USAGE
}

check_value() {
  case ${2-} in
    '' | --*) refuse "$1 needs a value." ;;
    *[[:cntrl:]]*) refuse "$1 must not hold control characters." ;;
  esac
}

add_label() {
  case $1 in
    *,*=*) refuse "--label takes one label, so no KEY= may follow a comma. Repeat --label for more." ;;
    ?*=*) given_labels=${given_labels:+$given_labels,}$1 ;;
    *) refuse "--label takes KEY=VALUE." ;;
  esac
}

set_option() {
  case $1 in
    --hub) hub=${2%/} ;;
    --name) given_name=$2 ;;
    --label) add_label "$2" ;;
    --ca) given_ca=$(cat "$2" 2>/dev/null) || refuse "--ca: cannot read $2." ;;
    --prefix) prefix=$(cd "$2" 2>/dev/null && pwd -P) || refuse "--prefix: $2 is not a folder." ;;
  esac
}

parse_options() {
  action=install mode='' hub='' prefix=''
  given_name='' given_labels='' given_ca='' given_capabilities='' given_autostart=''
  while [ $# -gt 0 ]; do
    case $1 in
      --system | --user) mode=${1#--} ;;
      --start | --stop | --release-driver | --uninstall) action=${1#--} ;;
      --capabilities) given_capabilities=yes ;;
      --no-capabilities) given_capabilities=no ;;
      --autostart) given_autostart=yes ;;
      --no-autostart) given_autostart=no ;;
      --hub | --name | --label | --ca | --prefix)
        check_value "$@"
        set_option "$@"
        shift
        ;;
      --help | -h) usage && exit ;;
      # Without its value, which may be a token.
      *) refuse "Unknown option ${1%%=*}. --help lists the options." ;;
    esac
    shift
  done
  case $mode/$given_autostart in
    /*) refuse "Give --system or --user." ;;
    system/no) refuse "--no-autostart goes with --user." ;;
  esac
  case $action/$hub in
    install/http://?* | install/https://?*) ;;
    install/*) refuse "Give --hub with the hub's address, such as https://hub.example.org:4680." ;;
  esac
}

# The installed agent's settings, then what this run changes.
load_settings() {
  WARPWATCH_NAME='' WARPWATCH_LABEL='' own_ca='' capabilities=yes autostart=yes
  # shellcheck source=/dev/null
  [ ! -e "$base/current/settings" ] || . "$base/current/settings"
  name=${given_name:-$WARPWATCH_NAME}
  labels=${given_labels:-$WARPWATCH_LABEL}
  own_ca=${given_ca:-$own_ca}
  capabilities=${given_capabilities:-$capabilities}
  autostart=${given_autostart:-$autostart}
}

# print_settings CA_FILE. Empty ones are written too, so that the agent takes none from whoever starts it.
print_settings() {
  cat <<SETTINGS
settings_format=1
base=$(shell_word "$base")
capabilities=$capabilities
autostart=$autostart
own_ca=$(shell_word "$own_ca")
WARPWATCH_HUB=$(shell_word "$hub")
WARPWATCH_STATE=$(shell_word "$state")
WARPWATCH_NAME=$(shell_word "$name")
WARPWATCH_LABEL=$(shell_word "$labels")
WARPWATCH_CA=$(shell_word "$1")
SETTINGS
}
