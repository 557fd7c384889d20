// Paths as text, with `/` between their names.
#pragma once

#include <string>
#include <string_view>

namespace tailrace {

inline std::string join_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!path.empty() && !path.ends_with('/')) path += '/';
  return path.append(name);
}

/// "a/b" for "a/b//", but "/" for "/".
inline std::string_view without_final_slash(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path;
}

/// "c" for "a/b/c".
inline std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// "a/b" for "a/b/c", "/" for "/a", and "" for "a".
inline std::string_view parent_folder(std::string_view path) {
  return without_final_slash(path.substr(0, path.rfind('/') + 1));
}

}  // namespace tailrace
