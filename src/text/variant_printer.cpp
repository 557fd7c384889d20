// Parquet's Variant encoding, as the JSON that it stands for.
#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "codecs/base64.h"
#include "codecs/variant.h"
#include "kernels/utf8.h"
#include "text/printers.h"
#include "text/quoting.h"
#include "values/print.h"

namespace tailrace::text {
namespace {

using variant::Basic;
using variant::Primitive;

/// Appends one variant to `out`.
class VariantWriter {
 public:
  VariantWriter(Bytes metadata, Bytes value, bool quote_big_numbers, Vector<char>& out)
      : metadata_(metadata),
        value_(value),
        unspent_bytes_(value.size()),
        big_quote_(quote_big_numbers ? "\"" : ""),
        out_(out),
        start_(out.size()) {}

  void write() { write(value_, 0); }

 private:
  void write(Bytes value, unsigned depth) {
    if (depth > limits::kTreeDepth) fail(ErrorCode::kLimit, "a variant is nested over {} deep", limits::kTreeDepth);
    if (out_.size() - start_ > limits::kValueBytes) fail(ErrorCode::kLimit, "a variant has over 4 GiB of text");
    Bytes rest = value;
    const auto first = spend(rest.take(1)).read<uint8_t>(0);
    switch (static_cast<Basic>(first % 4)) {
      case Basic::kPrimitive: return write_primitive(static_cast<Primitive>(first / 4), rest);
      case Basic::kShortString: return write_string(text_of(spend(rest.take(first / 4)).span()));
      case Basic::kObject:
      case Basic::kArray: return write_container(variant::Container(value), depth);
    }
  }

  void write_container(const variant::Container& members, unsigned depth) {
    append(members.is_object() ? "{" : "[");
    for (uint32_t i = 0; i < members.size(); ++i) {
      if (i != 0) append(",");
      if (members.is_object()) {
        write_string(variant::Keys(metadata_.span()).name_of(members.key_id(i)));
        append(":");
      }
      Bytes member = members.values();
      member.take(members.start(i));
      write(member, depth + 1);
    }
    append(members.is_object() ? "}" : "]");
  }

  void write_primitive(Primitive type, Bytes value) {
    switch (type) {
      case Primitive::kNull: return append("null");
      case Primitive::kTrue: return append("true");
      case Primitive::kFalse: return append("false");
      case Primitive::kInt8: return print("", print_signed, value.take<int8_t>());
      case Primitive::kInt16: return print("", print_signed, value.take<int16_t>());
      case Primitive::kInt32: return print("", print_signed, value.take<int32_t>());
      case Primitive::kInt64: return print(big_quote_, print_signed, value.take<int64_t>());
      case Primitive::kFloat: return write_float(print_float, value.take<float>());
      case Primitive::kDouble: return write_float(print_double, value.take<double>());
      case Primitive::kDecimal4: return write_decimal(value, 4);
      case Primitive::kDecimal8: return write_decimal(value, 8);
      case Primitive::kDecimal16: return write_decimal(value, 16);
      case Primitive::kDate: return print("\"", print_date, value.take<int32_t>());
      case Primitive::kTimeMicros: return print("\"", print_time, value.take<int64_t>(), TimeUnit::kMicro);
      case Primitive::kLocalTimestampMicros:
        return print("\"", print_timestamp, value.take<int64_t>(), TimeUnit::kMicro);
      case Primitive::kLocalTimestampNanos: return print("\"", print_timestamp, value.take<int64_t>(), TimeUnit::kNano);
      case Primitive::kTimestampMicros:
        return print("\"", print_utc_timestamp, value.take<int64_t>(), TimeUnit::kMicro);
      case Primitive::kTimestampNanos: return print("\"", print_utc_timestamp, value.take<int64_t>(), TimeUnit::kNano);
      case Primitive::kUuid: return print("\"", print_uuid, value.take(16).span().data());
      case Primitive::kBinary: return write_string(encode_base64(take_sized(value)));
      case Primitive::kString: return write_string(text_of(take_sized(value)));
    }
    fail(ErrorCode::kUnsupported, "a variant holds the unknown type {}", static_cast<unsigned>(type));
  }

  template <class Float>
  void write_float(char* (*print_finite)(char*, Float), Float value) {
    return std::isfinite(value) ? print("", print_finite, value) : append("null");
  }

  void write_decimal(Bytes value, unsigned width) {
    const int scale = value.take<uint8_t>();
    if (scale > 38) fail_corrupt("a variant holds a decimal of scale {}, above 38", scale);
    print(big_quote_, print_decimal, Int256::from_bytes(value.take(width).span().data(), width), scale);
  }

  void write_string(std::string_view text) {
    if (!kernels::is_utf8(text)) fail_corrupt("a variant holds text that is not valid UTF-8");
    append(json_string(text));
  }

  ByteSpan take_sized(Bytes value) {
    const uint64_t size = value.take<uint32_t>();
    return spend(value.take(size)).span();
  }

  /// Members that overlap could make a few bytes stand for endless text, so no more may be read than there are.
  Bytes spend(Bytes bytes) {
    if (bytes.size() > unspent_bytes_) fail_corrupt("the members of a variant overlap");
    unspent_bytes_ -= bytes.size();
    return bytes;
  }

  void append(std::string_view text) { out_.append(text); }

  template <class Print, class... Args>
  void print(std::string_view quote, Print print_value, const Args&... args) {
    append(quote);
    const char* end = print_value(out_.room_for(kMaxValueBytes), args...);
    out_.resize(end - out_.data());
    append(quote);
  }

  Bytes metadata_;
  Bytes value_;
  uint64_t unspent_bytes_;
  std::string_view big_quote_;
  Vector<char>& out_;
  uint64_t start_;
};

class VariantPrinter final : public Printer {
 public:
  using Printer::Printer;

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    const std::span cells(reuse(cells_, rows.size()), rows.size());
    reuse(text_, 0);
    for (uint64_t row = rows.begin; row < rows.end; ++row) {
      const uint64_t start = text_.size();
      append(column, row);
      cells[row - rows.begin].size = text_.size() - start;
    }
    // Only now has the text stopped moving.
    const char* next = text_.data();
    for (Cell& cell : cells) cell.data = std::exchange(next, next + cell.size);
    return {cells, text_.size()};
  }

  void append(const Column& column, uint64_t row) {
    const Column& values = column.children[1];
    const bool has_value = column.is_valid(row) && values.is_valid(row) && !values.string_at(row).empty();
    if (!has_value) return text_.append(std::string_view("null"));
    VariantWriter(Bytes(bytes_of(column.children[0].string_at(row)), "a variant's metadata"),
                  Bytes(bytes_of(values.string_at(row)), "a variant"), style().quote_big_numbers, text_)
        .write();
  }

  Vector<Cell> cells_;
  Vector<char> text_;
};

}  // namespace

PrinterPtr variant_printer(const Style& style) { return std::make_unique<VariantPrinter>(style); }

}  // namespace tailrace::text
