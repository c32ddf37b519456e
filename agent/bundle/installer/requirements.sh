# The default bound of the agent's spool.
SPOOL_KIB=131072

select_bundle() {
  machine=$(uname -m)
  offered=''
  while read -r architecture version bundle_file bundle_sha256 oldest_glibc oldest_glibcxx bundle_kib; do
    [ "$architecture" != "$machine" ] || return 0
    offered="$offered $architecture"
  done <<TABLE
$BUNDLES
TABLE
  refuse "The hub has no agent for $machine (it has:${offered% }). Build a bundle for $machine, and copy it into the folder bundles in the hub's data folder."
}

check_glibc() {
  if ! glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null); then
    case $(ldd --version 2>&1) in
      *musl*) refuse "This host's C library is musl. The agent needs glibc $oldest_glibc or later." ;;
      *) refuse "getconf finds no glibc on this host. The agent needs glibc $oldest_glibc or later." ;;
    esac
  fi
  glibc=${glibc#glibc }
  [ "$(printf '%s\n' "$glibc" "$oldest_glibc" | sort -t . -k 1,1n -k 2,2n | sed -n 1p)" = "$oldest_glibc" ] ||
    refuse "This host has glibc $glibc, and the hub's bundle needs $oldest_glibc. A release build of the bundle needs 2.28."
}

# Where the loader's cache does not decide, the trial run of the unpacked agent does.
check_libstdcxx() {
  [ -z "${LD_LIBRARY_PATH-}" ] || return 0
  library=$(ldconfig -p 2>/dev/null | sed -En 's/.*libstdc\+\+\.so\.6 \(.*(x86-64|AArch64).* => //p' | sed -n 1p)
  [ -z "$library" ] || grep -qF "GLIBCXX_$oldest_glibcxx" "$library" ||
    refuse "This host's libstdc++ ($library) is too old: the hub's bundle needs GLIBCXX_$oldest_glibcxx. A release build of the bundle needs 3.4.25 at most."
}

check_target() {
  target=$base
  while [ ! -d "$target" ]; do target=$(dirname "$target"); done
  [ -w "$target" ] || refuse "$target is not writable. Choose another place with --prefix."
  case ,$(findmnt -n -o OPTIONS -T "$target" 2>/dev/null | sed -n '$p'), in
    *,noexec,*) refuse "$target is mounted noexec, so the agent cannot run from it. Choose another place with --prefix." ;;
  esac
  free_kib=$(df -Pk "$target" | sed -En '2s/.* ([0-9]+) +[0-9]+% .*/\1/p')
  needed_kib=$((bundle_kib + SPOOL_KIB))
  [ "${free_kib:-$needed_kib}" -ge "$needed_kib" ] ||
    refuse "$target has $((free_kib / 1024)) MiB free, and the agent needs $((needed_kib / 1024)) MiB."
}

check_requirements() {
  need tar gzip sha256sum mktemp sort df flock
  has curl || has wget || refuse "This host has neither curl nor wget. Install one and try again."
  select_bundle
  check_glibc
  check_libstdcxx
  check_target
}
