#include "api/table_reader.h"

#include <algorithm>

#include "api/access.h"
#include "api/detect.h"
#include "api/open.h"
#include "api/strays.h"
#include "api/table_origin.h"
#include "base/error.h"
#include "storage/local.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

/// Opens files of `folder` as one table.
File table_of_files(const std::shared_ptr<FileSystem>& file_system, const std::string& folder,
                    std::span<const FileInfo> files, const Context& context) {
  TableOrigin origin{{file_system, {folder}, /*is_list=*/true}};
  // A draft has no extension yet, and must not be taken for a stray.
  for (const FileInfo& file : files) {
    origin.files.push_back({file, folder.size(), /*is_named=*/promised_format(file.path) == nullptr});
  }
  return open_found(std::move(origin), {}, context);
}

/// As opposed to a failure of the storage or a stop, which says nothing about the files.
bool is_about_contents(const Error& error) {
  return error.code() == ErrorCode::kInvalidArgument || error.code() == ErrorCode::kCorrupt ||
         error.code() == ErrorCode::kUnsupported;
}

/// Nothing if the files are no readable table.
std::optional<Field> schema_if_readable(const std::shared_ptr<FileSystem>& file_system, const std::string& folder,
                                        std::span<const FileInfo> files, const Context& context) {
  try {
    return Access::state(table_of_files(file_system, folder, files, context)).table->schema();
  } catch (const Error& error) {
    if (!is_about_contents(error)) throw;
    return std::nullopt;
  }
}

bool share_a_column(const Field& a, const Field& b) {
  return std::ranges::any_of(a.type->fields, [&](const Field& column) {
    return std::ranges::count(b.type->fields, column.name, &Field::name) != 0;
  });
}

class FormatsTableReader final : public TableReader {
 public:
  explicit FormatsTableReader(const Format& written) : written_(written) {}

  bool is_data(const FileSystem& file_system, const FileInfo& file) const override {
    return !is_stray(file_system, file);
  }

  bool is_empty(const std::shared_ptr<FileSystem>& file_system, const FileInfo& file) const override {
    try {
      return table_of_files(file_system, std::string(parent_folder(file.path)), {&file, 1}, {}).num_rows() == 0U;
    } catch (const Error& error) {
      if (!is_about_contents(error)) throw;
      return false;
    }
  }

  void check_readable(const std::shared_ptr<FileSystem>& file_system, const std::string& folder,
                      std::span<const FileInfo> staying, std::span<const FileInfo> added,
                      const Context& context) const override {
    // Any cells of CSV can be read together, if only as text, and opening such a table would read all of it.
    if (written_.id == FormatId::kCsv &&
        std::ranges::all_of(staying, [&](const FileInfo& file) { return is_in_written_format(file); })) {
      return;
    }
    std::vector<FileInfo> all(staying.begin(), staying.end());
    all.insert(all.end(), added.begin(), added.end());
    try {
      table_of_files(file_system, folder, all, context);
    } catch (const Error& error) {
      if (!is_about_contents(error)) throw;
      // A table that already needs options to be read is made no worse.
      if (!schema_if_readable(file_system, folder, staying, context)) return;
      fail(ErrorCode::kInvalidArgument,
           "nothing was written, since the new rows could not be read with the files that {} has: {}", folder,
           error.what());
    }
  }

  /// A text file in another format than the new ones may be the old table, or somebody's notes or settings beside it.
  void check_removable(const std::shared_ptr<FileSystem>& file_system, std::span<const FileInfo> files,
                       const Field& schema, const Context& context) const override {
    const auto is_doubtful = [&](const FileInfo& file) {
      const Format* promised = promised_format(file.path);
      return promised == nullptr || (promised->is_text && promised != &written_);
    };
    const auto columns_of = [&](const FileInfo& file) {
      return schema_if_readable(file_system, std::string(parent_folder(file.path)), {&file, 1}, context);
    };
    const auto certain = std::ranges::find_if_not(files, is_doubtful);
    for (const FileInfo& file : files) {
      if (!is_doubtful(file)) continue;
      if (const std::optional<Field> its = columns_of(file)) {
        if (share_a_column(*its, schema)) continue;
        const std::optional<Field> old = certain == files.end() ? std::nullopt : columns_of(*certain);
        if (old && share_a_column(*its, *old)) continue;
      }
      fail(ErrorCode::kInvalidArgument,
           "nothing was written, since {} would be removed but shares no column with the table; move it or remove it "
           "first",
           file.path);
    }
  }

 private:
  bool is_in_written_format(const FileInfo& file) const { return promised_format(file.path) == &written_; }

  const Format& written_;
};

}  // namespace

std::shared_ptr<const TableReader> table_reader(const Format& written) {
  return std::make_shared<FormatsTableReader>(written);
}

}  // namespace tailrace
