#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/file_bytes.h"
#include "scan/input.h"

namespace tailrace::vortex {

struct Footer;
class Layout;

struct OpenOptions {
  /// Tests each segment against the checksums that Tailrace's writer stores, if the file has them.
  bool verify_checksums = false;
};

/// An open Vortex file.
class File final : public Input {
 public:
  /// Reads the footer only, so damage inside a column surfaces when a scan reaches it.
  static std::shared_ptr<const File> open(FileBytes bytes, const OpenOptions& options = {});

  const Field& schema() const override;
  std::optional<uint64_t> num_rows() const override;
  Statistics statistics(const ColumnPath& path) const override;
  std::shared_ptr<const InputScan> scan(InputRequest request) const override;

  /// For inspecting and verifying.
  const Footer& footer() const { return *footer_; }
  const Layout& root_layout() const;

 private:
  std::shared_ptr<const Footer> footer_;
};

}  // namespace tailrace::vortex
