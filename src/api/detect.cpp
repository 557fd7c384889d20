#include "api/detect.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"

namespace tailrace {
namespace {

bool has_control_bytes(std::string_view head) {
  return std::ranges::any_of(head, [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; });
}

/// The first of the text formats, or of the binary ones, that the file is at least so like.
const Format* first_like(const FileHead& head, bool is_text, Likeness least) {
  for (const Format& known : all_formats()) {
    if (known.is_file && known.is_text == is_text && known.detect(head) >= least) return &known;
  }
  return nullptr;
}

/// What is often passed for a table of text, and would otherwise be read as one, or refused without a hint.
void check_not_foreign(const FileHead& head, const std::string& name) {
  constexpr std::pair<std::string_view, std::string_view> kForeign[] = {
      {"PK\x03\x04", "a ZIP archive or an Excel workbook; unpack it, or save it as CSV"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook or another document of Office; save it as CSV"},
      {"BZh91AY&SY", "compressed with bzip2; unpack it, or pipe it through bzcat"},
      {"\xFD\x37zXZ", "compressed with xz; unpack it, or pipe it through xzcat"},
      {"<!DOCTYPE html", "a page of HTML; did a download fail?"},
      {"<html", "a page of HTML; did a download fail?"},
  };
  for (const auto& [start, what] : kForeign) {
    if (ascii::equal_ignoring_case(ascii::trim(head.first_bytes()).substr(0, start.size()), start)) {
      fail_corrupt("{} is {}", name, what);
    }
  }
}

}  // namespace

FileHead::FileHead(const FileBytes& bytes)
    : bytes_(bytes), first_bytes_(bytes.read(0, std::min(bytes.size(), kHeadBytes))) {}

bool FileHead::has_magic(std::string_view magic) const {
  if (!first_bytes().starts_with(magic)) return false;
  // A table of text may begin with the letters of a magic, as in "PARENT,CHILD", so binary data must come with them.
  if (has_control_bytes(first_bytes())) return true;
  return text_of(bytes_.read(bytes_.size() - magic.size(), magic.size()).span()) == magic;
}

std::optional<TextFormat> FileHead::text() const {
  return text_.get([&] { return detect_text(bytes_); });
}

const Format* promised_format(std::string_view name) {
  for (const std::string_view suffix : {".gz", ".zst"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return format_by_extension(name);
}

const Format* format_by_magic(const FileBytes& bytes) {
  return first_like(FileHead(bytes), /*is_text=*/false, Likeness::kCertain);
}

const Format& detect_format(const FileBytes& bytes) {
  const FileHead head(bytes);
  if (const Format* binary = first_like(head, /*is_text=*/false, Likeness::kCertain)) return *binary;

  // An error page saved as trips.vortex must not pass for a table of text.
  const Format* promised = promised_format(bytes.name());
  if (bytes.size() == 0 && (promised == nullptr || !promised->is_text)) fail_corrupt("{} is empty", bytes.name());
  if (promised != nullptr && !promised->is_text) {
    fail_corrupt("{} is not in the format {}: it does not begin with that format's magic bytes", bytes.name(),
                 promised->name);
  }

  check_not_foreign(head, bytes.name());
  if (const Format* text = first_like(head, /*is_text=*/true, Likeness::kCertain)) return *text;
  if (promised != nullptr) return *promised;  // Its reader says best what is wrong, if anything is.
  if (const Format* text = first_like(head, /*is_text=*/true, Likeness::kPossible)) return *text;
  fail_corrupt("{} is not Vortex, Parquet, Arrow IPC, CSV or JSON", bytes.name());
}

}  // namespace tailrace
