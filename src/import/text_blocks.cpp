#include "import/text_blocks.h"

#include <algorithm>

#include "array/deferred.h"
#include "base/ascii.h"
#include "base/lazy.h"
#include "base/limits.h"
#include "import/import.h"
#include "kernels/utf8.h"

namespace tailrace {
namespace {

constexpr size_t kWindowBytes = kMiB;

uint64_t count_lines(std::string_view text) {
  uint64_t lines = 0;
  for (size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) ++lines;
  for (size_t at = text.find('\r'); at != text.npos; at = text.find('\r', at + 1)) {
    lines += text.substr(at).starts_with("\r\n") ? 0 : 1;
  }
  return lines;
}

/// Where the first line that is not UTF-8 starts, in a text that has one.
size_t find_invalid_line(std::string_view text) {
  for (size_t begin = 0;;) {
    const size_t end = std::min(text.find_first_of("\r\n", begin), text.size());
    if (!kernels::is_utf8(text.substr(begin, end - begin))) return begin;
    begin = end + 1;
  }
}

/// Leaves out a last character of several bytes, of which more may follow, and a last "\r", which "\n" may follow.
std::string_view without_open_end(std::string_view text) {
  size_t last = text.size() - 1;
  while (text.size() - last < 4 && ascii::is_continuation(text[last])) --last;
  return (text[last] & 0x80) != 0 || text[last] == '\r' ? text.substr(0, last) : text;
}

}  // namespace

std::string TextBlock::place_of(size_t position) const {
  return format("line {}", first_line + count_lines(text.substr(0, position)));
}

void fail_text_changed() { fail(ErrorCode::kIo, "the file has changed since it was opened"); }

/// What a survey found, shared by the scans of its input and by the blocks that they have not yet converted.
class TextSurvey::Table : public std::enable_shared_from_this<Table> {
 public:
  Table(TextSurvey& survey, TypePtr type, ConvertBlock convert)
      : bytes_(survey.bytes_),
        encoding_(survey.encoding_),
        is_plain_(is_plain_text(bytes_, encoding_)),
        extents_(std::move(survey.extents_)),
        type_(std::move(type)),
        convert_(std::move(convert)) {}

  std::unique_ptr<BatchPass> start(const std::vector<uint32_t>& columns) const {
    return std::make_unique<Blocks>(shared_from_this(), columns);
  }

 private:
  class Blocks final : public BatchPass {
   public:
    Blocks(std::shared_ptr<const Table> table, std::vector<uint32_t> columns)
        : table_(std::move(table)),
          columns_(std::move(columns)),
          read_(open_text_stream(table_->bytes_, table_->encoding_)) {}

    std::optional<Batch> next() override {
      while (next_ < table_->extents_.size()) {
        const Extent& extent = take_extent();
        Vector<char> text = table_->read_block(read_, extent);
        if (extent.rows != 0) return table_->make_batch(std::move(text), extent, columns_);
      }
      return std::nullopt;
    }

    uint64_t skip(uint64_t rows) override {
      if (!table_->is_plain_) return 0;
      const std::vector<Extent>& extents = table_->extents_;
      uint64_t skipped = 0;
      while (next_ < extents.size() && extents[next_].rows <= rows - skipped) skipped += take_extent().rows;
      read_ = read_plain(table_->bytes_, position_);
      return skipped;
    }

   private:
    const Extent& take_extent() {
      position_ += table_->extents_[next_].bytes;
      return table_->extents_[next_++];
    }

    std::shared_ptr<const Table> table_;
    std::vector<uint32_t> columns_;
    ReadSome read_;
    size_t next_ = 0;
    uint64_t position_ = 0;  // Of that extent, in the text.
  };

  struct PendingBlock {
    Vector<char> text;  // Freed once it has been converted.
    std::vector<uint32_t> columns;
    Lazy<std::vector<ArrayPtr>> arrays;
  };

  Vector<char> read_block(const ReadSome& read, const Extent& extent) const {
    Vector<char> text;
    const auto read_all = [&] {
      if (!read_up_to(read, extent.bytes, text)) fail_text_changed();
    };
    at_place([&] { return bytes_.name(); }, read_all);
    return text;
  }

  Batch make_batch(Vector<char> text, const Extent& extent, const std::vector<uint32_t>& columns) const {
    const auto block = std::make_shared<PendingBlock>();
    block->text = std::move(text);
    block->columns = columns;
    Batch batch{.columns = std::vector<ArrayPtr>(type_->fields.size()), .rows = extent.rows, .bytes = extent.bytes};
    for (size_t i = 0; i < columns.size(); ++i) {
      const auto make = [self = shared_from_this(), block, &extent, i] {
        return block->arrays.get([&] { return self->convert(*block, extent); })[i];
      };
      batch.columns[columns[i]] = deferred_array(type_->fields[columns[i]].type, extent.rows, make);
    }
    return batch;
  }

  std::vector<ArrayPtr> convert(PendingBlock& block, const Extent& extent) const {
    const TextBlock records{text_of(block.text.bytes()), extent.first_line, extent.rows};
    auto arrays = at_place([&] { return bytes_.name(); }, [&] { return convert_(records, block.columns); });
    block.text = {};
    return arrays;
  }

  FileBytes bytes_;
  std::string encoding_;
  bool is_plain_;
  std::vector<Extent> extents_;
  TypePtr type_;
  ConvertBlock convert_;
};

TextSurvey::TextSurvey(FileBytes bytes, std::string encoding, std::string_view advice, std::stop_token stop)
    : bytes_(std::move(bytes)),
      encoding_(std::move(encoding)),
      advice_(advice),
      stop_(std::move(stop)),
      read_(open_text_stream(bytes_, encoding_)) {
  fill(kWindowBytes);
  if (window_.text.starts_with(kByteOrderMark)) pass(kByteOrderMark.size(), 0);
  // UTF-16 without its mark passes for UTF-8, with a NUL in every other byte.
  if (window_.text.substr(0, 2).find('\0') != std::string_view::npos) {
    fail_corrupt("line 1: the text is not UTF-8; {}", advice_);
  }
}

void TextSurvey::pass(size_t bytes, uint64_t rows) {
  if (bytes == 0) {
    if (is_last_) return;
    if (buffer_.size() >= limits::kTextRecordBytes) {
      fail(ErrorCode::kLimit, "{}: a record is longer than {} MiB; is a quote never closed?", window_.place_of(0),
           limits::kTextRecordBytes / kMiB);
    }
    return fill(2 * buffer_.size());
  }
  extents_.push_back({bytes, window_.first_line, rows});
  window_.first_line += count_lines(window_.text.substr(0, bytes));
  window_.text.remove_prefix(bytes);
  std::memmove(buffer_.data(), buffer_.data() + bytes, buffer_.size() - bytes);
  buffer_.resize(buffer_.size() - bytes);
  fill(kWindowBytes);
}

void TextSurvey::fill(size_t size) {
  check_not_stopped(stop_);
  const size_t validated = window_.text.size();
  const auto end_of_text = [&] { return TextBlock{text_of(buffer_.bytes()), window_.first_line}.place_of(SIZE_MAX); };
  is_last_ = is_last_ || !at_place(end_of_text, [&] { return read_up_to(read_, size, buffer_); });
  const std::string_view text = text_of(buffer_.bytes());
  window_.text = is_last_ ? text : without_open_end(text);

  const std::string_view added = window_.text.substr(validated);
  if (!kernels::is_utf8(added)) {
    fail_corrupt("{}: the text is not UTF-8; {}", window_.place_of(validated + find_invalid_line(added)), advice_);
  }
}

InputPtr TextSurvey::finish(Field schema, ConvertBlock convert) {
  uint64_t rows = 0;
  for (const Extent& extent : extents_) rows += extent.rows;
  const auto table = std::make_shared<Table>(*this, schema.type, std::move(convert));
  return sequential_input(std::move(schema), rows, [table](const auto& columns) { return table->start(columns); });
}

}  // namespace tailrace
