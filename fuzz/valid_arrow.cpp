#include "valid_arrow.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/utf8.h"

namespace tailrace::fuzz {
namespace {

using testing::is_utf8;

/// The bytes of one value, for a format of fixed width.
int64_t width_of(std::string_view format) {
  if (format.starts_with("w:")) return std::stoll(std::string(format.substr(2)));
  if (format.starts_with("d:")) {
    return std::ranges::count(format, ',') == 1 ? 16
                                                : std::stoll(std::string(format.substr(format.rfind(',') + 1))) / 8;
  }
  if (format == "c" || format == "C") return 1;
  if (format == "s" || format == "S" || format == "e") return 2;
  for (const char* narrow : {"i", "I", "f", "tdD", "tts", "ttm", "tiM"}) {
    if (format == narrow) return 4;
  }
  return format == "tin" ? 16 : 8;
}

class Validator {
 public:
  Validator(const ArrowSchema& schema, const ArrowArray& array)
      : schema_(schema), array_(array), format_(schema.format) {}

  void check() const {
    require(array_.offset == 0 && array_.length >= 0 && array_.n_children == schema_.n_children, "its counts");
    require(is_utf8(schema_.name) && is_utf8(format_), "its name");
    for (int64_t i = 0; i < array_.n_children; ++i) require_valid_arrow(*schema_.children[i], *array_.children[i]);
    if (format_ == "n") return require(array_.null_count == array_.length, "its null count");
    check_nulls();
    if (schema_.dictionary != nullptr) return check_codes();
    if (format_ == "b") return touch(1, 0, (array_.length + 7) / 8);
    if (format_ == "u" || format_ == "z" || format_ == "U" || format_ == "Z") return check_strings();
    if (format_ == "vu" || format_ == "vz") return check_views();
    if (format_ == "+l" || format_ == "+L" || format_ == "+m") return check_offsets(array_.children[0]->length);
    if (format_ == "+vl" || format_ == "+vL") return check_list_views();
    if (format_ == "+s") return check_children(1);
    if (format_.starts_with("+w:")) return check_children(width_of(format_.substr(1)));
    touch(1, 0, array_.length * width_of(format_));
  }

 private:
  void require(bool holds, const char* what) const {
    if (!holds) throw std::logic_error("invalid Arrow of format " + std::string(format_) + ": " + what);
  }

  const char* buffer(int64_t index) const { return static_cast<const char*>(array_.buffers[index]); }
  bool is_valid(int64_t row) const { return buffer(0) == nullptr || (buffer(0)[row / 8] >> (row % 8) & 1) != 0; }
  int64_t offset_width() const { return format_.back() >= 'a' ? 4 : 8; }

  /// Zero-extended, so that a negative value is out of every range.
  uint64_t integer(int64_t index, int64_t position, int64_t width) const {
    uint64_t value = 0;
    std::memcpy(&value, buffer(index) + position * width, width);
    return value;
  }

  void touch(int64_t index, uint64_t begin, uint64_t end) const {
    require(buffer(index) != nullptr, "a missing buffer");
    const volatile auto zeros = std::count(buffer(index) + begin, buffer(index) + end, 0);
    static_cast<void>(zeros);
  }

  void check_nulls() const {
    int64_t nulls = 0;
    for (int64_t row = 0; buffer(0) != nullptr && row < array_.length; ++row) nulls += is_valid(row) ? 0 : 1;
    require(nulls == array_.null_count, "its null count");
    require(nulls == 0 || (schema_.flags & ARROW_FLAG_NULLABLE) != 0, "nulls that its field forbids");
  }

  void check_codes() const {
    require_valid_arrow(*schema_.dictionary, *array_.dictionary);
    const auto entries = static_cast<uint64_t>(array_.dictionary->length);
    for (int64_t row = 0; row < array_.length; ++row) {
      require(!is_valid(row) || integer(1, row, width_of(format_)) < entries, "a code");
    }
  }

  void check_offsets(uint64_t limit) const {
    for (int64_t row = 0; row < array_.length; ++row) {
      require(integer(1, row, offset_width()) <= integer(1, row + 1, offset_width()), "descending offsets");
    }
    require(integer(1, array_.length, offset_width()) <= limit, "its last offset");
  }

  void check_strings() const {
    check_offsets(offset_width() == 4 ? INT32_MAX : INT64_MAX);
    touch(2, integer(1, 0, offset_width()), integer(1, array_.length, offset_width()));
    for (int64_t row = 0; (format_ == "u" || format_ == "U") && row < array_.length; ++row) {
      const uint64_t start = integer(1, row, offset_width());
      require(!is_valid(row) || is_utf8({buffer(2) + start, integer(1, row + 1, offset_width()) - start}), "UTF-8");
    }
  }

  void check_views() const {
    for (int64_t row = 0; row < array_.length; ++row) {
      const uint64_t length = integer(1, 4 * row, 4);
      const std::string_view rest(buffer(1) + 16 * row + 4, 12);
      std::string_view text = rest.substr(0, length);
      if (length <= rest.size()) {
        require(!is_valid(row) || rest.find_first_not_of('\0', length) == std::string_view::npos, "a view's padding");
      } else {
        const uint64_t index = integer(1, 4 * row + 2, 4);
        const uint64_t start = integer(1, 4 * row + 3, 4);
        require(index + 3 < static_cast<uint64_t>(array_.n_buffers), "a view's buffer");
        require(start + length <= integer(array_.n_buffers - 1, index, 8), "a view's range");
        touch(2 + index, start, start + length);
        text = {buffer(2 + index) + start, length};
        require(!is_valid(row) || text.starts_with(rest.substr(0, 4)), "a view's prefix");
      }
      require(format_ == "vz" || !is_valid(row) || is_utf8(text), "UTF-8");
    }
  }

  void check_list_views() const {
    for (int64_t row = 0; row < array_.length; ++row) {
      const uint64_t end = integer(1, row, offset_width()) + integer(2, row, offset_width());
      require(end <= static_cast<uint64_t>(array_.children[0]->length), "a list view's range");
    }
  }

  void check_children(int64_t values_per_row) const {
    for (int64_t i = 0; i < array_.n_children; ++i) {
      require(array_.children[i]->length == array_.length * values_per_row, "a child's length");
    }
  }

  const ArrowSchema& schema_;
  const ArrowArray& array_;
  std::string_view format_;
};

}  // namespace

void require_valid_arrow(const ArrowSchema& schema, const ArrowArray& array) { Validator(schema, array).check(); }

}  // namespace tailrace::fuzz
