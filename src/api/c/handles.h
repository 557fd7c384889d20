// The C API's handles, and what all its functions share: errors as values, and structs that start with their size.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/error.h"
#include "base/lazy.h"
#include "tailrace/c.h"
#include "tailrace/file_system.h"
#include "tailrace/tailrace.h"

struct tailrace_error {
  int code;
  int host_code;
  std::string message;
};

struct tailrace_context {
  std::stop_source stop;
  tailrace::Context context;
};

struct tailrace_file_system {
  std::shared_ptr<tailrace::FileSystem> file_system;
};

struct tailrace_expr {
  tailrace::Expr expr;
};

struct tailrace_file {
  tailrace::File file;
  tailrace::Lazy<std::vector<tailrace::Part>> parts;
};

struct tailrace_scan {
  tailrace::Scan scan;
  tailrace::Lazy<std::vector<tailrace_split>> splits;
};

struct tailrace_run {
  tailrace::ScanRun run;
};

struct tailrace_reader {
  tailrace::Reader reader;
};

struct tailrace_writer {
  tailrace::Writer writer;
};

struct tailrace_buffer {
  tailrace::Buffer bytes;
};

namespace tailrace::c {

/// A callback of the host has failed.
class HostError : public Error {
 public:
  HostError(const char* callback, int host_code)
      : Error(ErrorCode::kIo, format("the host's {} failed with code {}", callback, host_code)),
        host_code_(host_code) {}

  int host_code() const { return host_code_; }

 private:
  int host_code_;
};

/// The exception being handled.
tailrace_error* current_error() noexcept;

/// Runs the body of a fallible function.
template <class Body>
tailrace_error* guarded(const Body& body) noexcept {
  try {
    body();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

/// `pointer`, unless it is null. `name` is the argument's.
template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(ErrorCode::kInvalidArgument, "the argument {} is null", name);
  return pointer;
}

/// Hands the caller a new handle around `value`.
template <class Handle, class Value>
void give(Handle** out, Value value) {
  Handle*& handle = *required(out, "out");
  handle = new Handle{std::move(value)};
}

/// The bytes that the caller's idea of a struct has in common with ours, which may be older or newer.
size_t common_bytes(size_t given_size, size_t own_size);

/// Refuses a newer struct that sets members unknown to this release.
void check_unknown_members(const void* given, size_t given_size, size_t own_size);

/// Our form of a caller's struct, with zeros for the members that it lacks, or for all if it is null.
template <class Struct>
Struct read_sized(const Struct* given) {
  Struct own{};
  if (given == nullptr) return own;
  copy_bytes(&own, given, common_bytes(given->struct_size, sizeof own));
  check_unknown_members(given, given->struct_size, sizeof own);
  return own;
}

/// Fills the members that the caller's struct has.
template <class Struct>
void write_sized(Struct own, Struct* out) {
  own.struct_size = required(out, "out")->struct_size;
  copy_bytes(out, &own, common_bytes(own.struct_size, sizeof own));
}

Options read_options(const tailrace_option* options);

inline Context context_of(const tailrace_context* context) { return context ? context->context : Context(); }

inline int64_t count_or_unknown(std::optional<uint64_t> count) { return count ? static_cast<int64_t>(*count) : -1; }

tailrace_progress plain_progress(const Progress& progress);

/// These take over the struct's `user`, also if they throw.
std::shared_ptr<const Source> host_source(const tailrace_source* source);
std::shared_ptr<Sink> host_sink(const tailrace_sink* sink);

}  // namespace tailrace::c
