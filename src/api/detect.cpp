#include "api/detect.h"

#include <algorithm>

#include "arrow/ipc_input.h"
#include "base/error.h"
#include "import/import.h"

namespace tailrace {
namespace {

/// These formats begin and end with their magic.
constexpr struct {
  std::string_view magic;
  FormatId format;
} kMagics[] = {{"VTXF", FormatId::kVortex}, {"PAR1", FormatId::kParquet}, {"PARE", FormatId::kParquet}};

constexpr uint64_t kMagicBytes = 4;

bool has_control_bytes(std::string_view head) {
  return std::ranges::any_of(head, [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; });
}

/// A table of text may begin with the letters of a magic, as in "PARENT,CHILD", so binary data must come with them.
const Format* binary_format(std::string_view head) {
  if (const std::optional<IpcFormat> ipc = detect_ipc(bytes_of(head))) {
    return &format_of(*ipc == IpcFormat::kFile ? FormatId::kArrow : FormatId::kArrows);
  }
  for (const auto& [magic, id] : kMagics) {
    if (head == magic || (head.starts_with(magic) && has_control_bytes(head))) return &format_of(id);
  }
  return nullptr;
}

const Format* format_by_both_ends(const FileBytes& bytes, std::string_view head) {
  for (const auto& [magic, id] : kMagics) {
    if (!head.starts_with(magic)) continue;
    if (text_of(bytes.read(bytes.size() - kMagicBytes, kMagicBytes).span()) == magic) return &format_of(id);
  }
  return nullptr;
}

}  // namespace

const Format* promised_format(std::string_view name) {
  for (const std::string_view suffix : {".gz", ".zst"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return format_by_extension(name);
}

const Format& detect_format(const FileBytes& bytes) {
  const Buffer start = bytes.read(0, std::min(bytes.size(), kHeadBytes));
  const std::string_view head = text_of(start.span());
  if (const Format* found = binary_format(head)) return *found;
  if (const Format* found = format_by_both_ends(bytes, head)) return *found;

  // An error page saved as trips.vortex must not pass for a table of text.
  const Format* promised = promised_format(bytes.name());
  if (bytes.size() == 0 && (promised == nullptr || !promised->is_text)) fail_corrupt("{} is empty", bytes.name());
  if (promised != nullptr && !promised->is_text) {
    fail_corrupt("{} is not in the format {}: it does not begin with that format's magic bytes", bytes.name(),
                 promised->name);
  }

  const std::optional<TextFormat> text = detect_text(bytes);
  if (text == TextFormat::kJson) return format_of(FormatId::kJson);
  if (text == TextFormat::kNdjson) return format_of(FormatId::kNdjson);
  // Any text is CSV of some sort, broken JSON too, and the promised reader says best what is wrong with the rest.
  if (promised != nullptr) return *promised;
  if (text == TextFormat::kCsv) return format_of(FormatId::kCsv);
  fail_corrupt("{} is not Vortex, Parquet, Arrow IPC, CSV or JSON", bytes.name());
}

}  // namespace tailrace
