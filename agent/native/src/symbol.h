#pragma once

#include <dlfcn.h>

#include <cstring>
#include <initializer_list>
#include <string>

namespace warpwatch {

// The first of some functions that a vendor's library has. Calling one that it lacks is an ordinary failure.
template <typename Result, Result missing, typename... Arguments>
class Symbol {
 public:
  explicit Symbol(void* address) : function(reinterpret_cast<Function>(address)) {}

  Symbol(void* library, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (!function) function = reinterpret_cast<Function>(dlsym(library, name));
    }
  }

  Result operator()(Arguments... arguments) const { return function ? function(arguments...) : missing; }

 private:
  using Function = Result (*)(Arguments...);
  Function function = nullptr;
};

// Drivers do not promise to end a text that fills its buffer.
template <size_t size>
std::string textIn(const char (&buffer)[size]) {
  return {buffer, strnlen(buffer, size)};
}

}  // namespace warpwatch
