#include "base/error.h"

#include <algorithm>
#include <cerrno>
#include <numeric>
#include <system_error>
#include <typeinfo>
#include <vector>

#include "base/ascii.h"

namespace tailrace {
namespace {

/// Insertions, deletions and replacements that turn `a` into `b`, ignoring ASCII case.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (ascii::to_lower(a[i]) == ascii::to_lower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

void throw_error(ErrorCode code, fmt::string_view pattern, fmt::format_args arguments) {
  // Messages travel as C strings, which a NUL from a value or a name would end early.
  std::string message;
  for (const char c : format_arguments(pattern, arguments)) {
    message += c == '\0' ? std::string_view("\\0") : std::string_view(&c, 1);
  }
  throw Error(code, message);
}

void fail_system(std::string_view action, std::string_view path) {
  const std::string reason = std::generic_category().message(errno);
  fail(ErrorCode::kIo, "cannot {} {}: {}", action, path, reason);
}

void rethrow_at(const Error& error, std::string_view place) {
  if (typeid(error) != typeid(Error) || error.code() == ErrorCode::kCancelled) throw;
  fail(error.code(), "{}: {}", place, error.what());
}

std::string suggest_nearest(std::string_view wrong, std::span<const std::string> names) {
  constexpr size_t kComparedBytes = 128;  // The distance is quadratic.
  wrong = wrong.substr(0, kComparedBytes);
  const std::string* nearest = nullptr;
  size_t least = std::max<size_t>(2, wrong.size() / 2) + 1;
  for (const std::string& name : names) {
    const size_t distance = edit_distance(wrong, std::string_view(name).substr(0, kComparedBytes));
    if (distance < least) {
      least = distance;
      nearest = &name;
    }
  }
  return nearest ? format("; did you mean \"{}\"?", *nearest) : std::string();
}

}  // namespace tailrace
