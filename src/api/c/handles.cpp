#include "api/c/handles.h"

#include <algorithm>
#include <new>

#include "base/version.h"

namespace tailrace::c {
namespace {

static_assert(TAILRACE_CORRUPT == static_cast<int>(ErrorCode::kCorrupt));
static_assert(TAILRACE_CANCELLED == static_cast<int>(ErrorCode::kCancelled));

/// Stands in when not even an error can be allocated. Its message fits the string's inline buffer.
tailrace_error* out_of_memory() noexcept {
  static tailrace_error error{TAILRACE_LIMIT, 0, "out of memory"};
  return &error;
}

tailrace_error describe_current() {
  try {
    throw;
  } catch (const HostError& error) {
    return {static_cast<int>(error.code()), error.host_code(), error.what()};
  } catch (const Error& error) {
    return {static_cast<int>(error.code()), 0, error.what()};
  } catch (const std::bad_alloc&) {
    return *out_of_memory();
  } catch (const std::exception& error) {
    return {TAILRACE_IO, 0, error.what()};
  } catch (...) {
    return {TAILRACE_IO, 0, "a callback threw an exception of an unknown type"};
  }
}

}  // namespace

tailrace_error* current_error() noexcept {
  try {
    return new tailrace_error(describe_current());
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  }
}

size_t common_bytes(size_t given_size, size_t own_size) {
  constexpr size_t kMaxStructBytes = 4096;
  if (given_size < sizeof(size_t) || given_size > kMaxStructBytes || given_size % alignof(size_t) != 0) {
    fail(ErrorCode::kInvalidArgument, "struct_size is {}; set it to the sizeof of its struct", given_size);
  }
  return std::min(given_size, own_size);
}

void check_unknown_members(const void* given, size_t given_size, size_t own_size) {
  const std::span unknown =
      std::span(static_cast<const char*>(given), given_size).subspan(std::min(own_size, given_size));
  if (std::ranges::any_of(unknown, [](char byte) { return byte != 0; })) {
    fail(ErrorCode::kUnsupported, "a struct sets members that release {} does not have", version());
  }
}

Options read_options(const tailrace_option* options) {
  Options pairs;
  for (; options != nullptr && options->name != nullptr; ++options) {
    if (options->value == nullptr) fail(ErrorCode::kInvalidArgument, "the option {} has no value", options->name);
    pairs.emplace_back(options->name, options->value);
  }
  return pairs;
}

}  // namespace tailrace::c

const char* tailrace_version() { return tailrace::version(); }

int tailrace_error_code(const tailrace_error* error) { return error->code; }
const char* tailrace_error_message(const tailrace_error* error) { return error->message.c_str(); }
int tailrace_error_host_code(const tailrace_error* error) { return error->host_code; }

void tailrace_error_free(tailrace_error* error) {
  if (error != tailrace::c::out_of_memory()) delete error;
}
