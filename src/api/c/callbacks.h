#pragma once

#include <memory>

#include "api/c/handles.h"

namespace tailrace::c {

/// A host's struct of callbacks, whose `user` is released with the last copy.
template <class Struct>
class Callbacks {
 public:
  explicit Callbacks(const Struct* given) : given_(read_sized(given)), user_(given_.user, Release{given_.release}) {}

  const Struct* operator->() const { return &given_; }

 private:
  struct Release {
    void (*release)(void*);
    void operator()(void* user) const {
      if (release != nullptr) release(user);
    }
  };

  Struct given_;
  std::shared_ptr<void> user_;
};

/// Throws if the host's `callback` returned a failure.
inline void check_host(const char* callback, int code) {
  if (code != 0) throw HostError(callback, code);
}

}  // namespace tailrace::c
