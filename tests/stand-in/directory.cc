// A stand-in for a directory server's module of the name service, such as sssd's. Preload it.

#include <nss.h>
#include <pwd.h>

// What a line in /etc/nsswitch.conf would do, for this process alone.
[[maybe_unused]] static const int configured = __nss_configure_lookup("passwd", "files directory");

extern "C" nss_status _nss_directory_getpwuid_r(uid_t uid, passwd* entry, char*, size_t, int*) {
  static char name[] = "from-ldap", empty[] = "";
  if (uid != 70001) return NSS_STATUS_NOTFOUND;
  *entry = {name, empty, uid, uid, empty, empty, empty};
  return NSS_STATUS_SUCCESS;
}
