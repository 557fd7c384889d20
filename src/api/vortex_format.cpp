#include "api/audited_file.h"
#include "api/detect.h"
#include "api/format_rows.h"
#include "api/input_options.h"
#include "api/outputs.h"
#include "api/report.h"
#include "vortex/file.h"
#include "vortex/inspect.h"
#include "vortex/verify.h"
#include "vortex/writer.h"

namespace tailrace {
namespace {

Likeness detect_vortex(const FileHead& head) { return certain_if(head.has_magic(vortex::kMagic)); }

InputPtr open_vortex(const FileBytes& bytes, const InputOptions& options, Scheduler&) {
  return vortex::File::open(bytes, {.verify_checksums = options.values.boolean("verify_checksums").value_or(true),
                                    .last_schema = options.last_vortex_schema});
}

vortex::WriteOptions vortex_options(const OptionValues& options) {
  vortex::WriteOptions parsed{.compact = options.boolean("compact").value_or(false),
                              .bloom_filters = options.list("bloom_filters")};
  if (const auto edition = options.text("edition")) parsed.edition = vortex::parse_edition(*edition);
  return parsed;
}

MakeOutput vortex_output(const OptionValues& options) {
  return with_options(vortex::make_output, vortex_options(options));
}

LayoutInspection to_inspection(const vortex::LayoutSummary& node) {
  LayoutInspection inspection{node.name, node.layout, node.rows, node.bytes, node.encoding, node.problem};
  for (const vortex::LayoutSummary& child : node.children) inspection.children.push_back(to_inspection(child));
  return inspection;
}

void inspect_vortex(const FileBytes& bytes, Inspection& inspection) {
  // Opened anew, since the inspected input may have been given other types or columns. The first opening has tested
  // the footer, unless it was told not to.
  const std::shared_ptr<const vortex::File> file = vortex::File::open(bytes, {.verify_checksums = false});
  const vortex::Storage storage = vortex::inspect(*file);
  const std::vector<ColumnInspection*> columns = inspection.find_columns(file->schema());
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] != nullptr)
      columns[i]->storage = StorageInspection{storage.columns[i].bytes, storage.columns[i].encodings};
  }
  inspection.layout = to_inspection(storage.layout);
}

AuditedFile open_vortex_for_audit(const FileBytes& bytes, Scheduler& scheduler) {
  std::optional<std::vector<std::string>> mismatches = vortex::test_checksums(bytes, scheduler);
  const std::shared_ptr<const vortex::File> file = vortex::File::open(bytes, {.verify_checksums = false});
  return {.input = file, .checksum_mismatches = std::move(mismatches), .zones_of = [file](const ColumnPath& path) {
            return vortex::zones_of(file, path);
          }};
}

}  // namespace

Format vortex_format() {
  return {.id = FormatId::kVortex,
          .name = "vortex",
          .extensions = {"vortex", "vtx"},
          .detect = detect_vortex,
          .open = open_vortex,
          .tail_bytes = 65'535,
          .make_output = vortex_output,
          .inspect = inspect_vortex,
          .open_for_audit = open_vortex_for_audit};
}

}  // namespace tailrace
