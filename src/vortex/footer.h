// The end of a Vortex file, which says where everything else is.
//
//   "VTXF" | segments | user metadata | dtype | layout | statistics | footer | postscript | version, length, "VTXF"
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_bytes.h"
#include "base/lazy.h"
#include "types/statistics.h"
#include "types/type.h"

namespace tailrace::vortex {

constexpr std::string_view kMagic = "VTXF";
constexpr uint16_t kFormatVersion = 1;

/// Immutable and thread-safe once read.
struct Footer {
  /// Takes at most two reads of a remote file.
  explicit Footer(FileBytes bytes);

  /// Checked to lie inside the file. Throws kCorrupt for an id that there is not.
  Extent segment(uint32_t id) const;
  size_t segment_count() const;

  /// Throw kCorrupt for an index that there is not.
  std::string_view array_id(uint16_t index) const;
  std::string_view layout_id(uint16_t index) const;

  /// Where a value of the user metadata is.
  std::optional<Extent> find_user_metadata(std::string_view key) const;

  /// A value of the user metadata. It is read now, unless it came with the footer.
  std::optional<Buffer> user_metadata(std::string_view key) const;

  /// The stored statistics of a top-level field, or of a root that is no struct, but for those known to be unreliable.
  Statistics statistics(size_t index, const TypePtr& type) const;

  /// Bytes that came with the footer are not read again.
  Buffer read(Extent extent) const;

  uint64_t postscript_offset() const;

  FileBytes file;
  Buffer postscript;

  /// The four FlatBuffers. That of the statistics may be empty, and only `specs` has been verified.
  Buffer dtype;
  Buffer layout;
  Buffer file_statistics;
  Buffer specs;

 private:
  bool is_written_by_tailrace() const;

  Buffer tail_;  // The file's last bytes.
  std::vector<std::pair<std::string, Extent>> user_metadata_;
  Lazy<Buffer> verified_statistics_;
};

}  // namespace tailrace::vortex
