#include "encodings/shredding.h"

#include "array/bytes_builder.h"
#include "codecs/variant.h"

namespace tailrace {
namespace {

using variant::Primitive;

/// One value of a column in its working form.
struct Cell {
  const Column& column;
  const Type& type;
  uint64_t row;

  bool is_valid() const { return column.is_valid(row); }
  Cell child(size_t index, uint64_t child_row) const {
    return {column.children[index], *type.fields[index].type, child_row};
  }
  std::string_view bytes(unsigned width) const { return text_of(column.values.span().subspan(row * width, width)); }
};

[[noreturn]] void fail_type(const Type& type) {
  fail(ErrorCode::kUnsupported, "a variant cannot hold the shredded type {}", type.to_string());
}

Primitive primitive_of(const Type& type) {
  const bool is_local = type.zone.empty();
  if (type.kind == Kind::kNumber && is_signed_integer(type.number)) {
    return static_cast<Primitive>(static_cast<int>(Primitive::kInt8) + std::countr_zero(type.width()));
  }
  if (type.kind == Kind::kNumber && type.number == NumberType::kF32) return Primitive::kFloat;
  if (type.kind == Kind::kNumber && type.number == NumberType::kF64) return Primitive::kDouble;
  if (type.kind == Kind::kDate && type.unit == TimeUnit::kDay) return Primitive::kDate;
  if (type.kind == Kind::kTime && type.unit == TimeUnit::kMicro) return Primitive::kTimeMicros;
  if (type.kind == Kind::kTimestamp && type.unit == TimeUnit::kMicro) {
    return is_local ? Primitive::kLocalTimestampMicros : Primitive::kTimestampMicros;
  }
  if (type.kind == Kind::kTimestamp && type.unit == TimeUnit::kNano) {
    return is_local ? Primitive::kLocalTimestampNanos : Primitive::kTimestampNanos;
  }
  fail_type(type);
}

void append_decimal(const Cell& cell, std::string& out) {
  constexpr int kMostDigits = 38;
  const Type& type = cell.type;
  if (type.precision > kMostDigits || type.scale < 0 || type.scale > kMostDigits) fail_type(type);
  const unsigned size_class = type.precision <= 9 ? 0 : type.precision <= 18 ? 1 : 2;
  std::string payload(1, static_cast<char>(type.scale));
  payload += cell.bytes(type.width()).substr(0, 4U << size_class);
  append_primitive(static_cast<Primitive>(static_cast<unsigned>(Primitive::kDecimal4) + size_class), payload, out);
}

/// Encodes the values of variants that share their metadata.
class Assembler {
 public:
  Assembler(std::string_view metadata, Shredding shredding)
      : metadata_(metadata), keys_(bytes_of(metadata)), shredding_(shredding) {}

  std::string_view metadata() const { return metadata_; }

  /// Appends the value that the two parts stand for, which is nothing if neither is present.
  void append(const std::optional<Cell>& residual, const std::optional<Cell>& typed, std::string& out) {
    const std::string_view rest = residual && residual->is_valid() ? residual->column.string_at(residual->row) : "";
    if (!typed || !typed->is_valid()) {
      out += rest;
    } else if (typed->type.kind == Kind::kStruct) {
      append_object(*typed, rest, out);
    } else {
      append_typed(*typed, out);
    }
  }

 private:
  /// For a field of an object or an item of an array.
  void append_member(const Cell& cell, std::string& out) {
    if (shredding_ == Shredding::kBare) return append(std::nullopt, cell, out);
    if (cell.type.kind != Kind::kStruct) fail_type(cell.type);
    std::optional<Cell> residual;
    std::optional<Cell> typed;
    for (size_t i = 0; i < cell.type.fields.size(); ++i) {
      const Field& part = cell.type.fields[i];
      if (part.name == "value" && part.type->kind == Kind::kBinary) {
        residual.emplace(cell.child(i, cell.row));
      } else if (part.name == "typed_value") {
        typed.emplace(cell.child(i, cell.row));
      } else {
        fail_type(cell.type);
      }
    }
    if (cell.is_valid()) append(residual, typed, out);
  }

  void append_object(const Cell& cell, std::string_view rest, std::string& out) {
    variant::ObjectBuilder object(keys_);
    std::string value;
    for (size_t i = 0; i < cell.type.fields.size(); ++i) {
      value.clear();
      append_member(cell.child(i, cell.row), value);
      if (!value.empty()) object.add_field(cell.type.fields[i].name, value);
    }
    if (!rest.empty()) object.add_fields_of(rest);
    object.finish(out);
  }

  void append_list(const Cell& cell, std::string& out) {
    std::vector<uint64_t> starts;
    std::string items;
    for (uint64_t item = cell.column.offset_at(cell.row); item < cell.column.offset_at(cell.row + 1); ++item) {
      starts.push_back(items.size());
      append_member(cell.child(0, item), items);
      if (items.size() == starts.back()) append_primitive(Primitive::kNull, {}, items);
    }
    variant::append_array(starts, items, out);
  }

  void append_typed(const Cell& cell, std::string& out) {
    constexpr unsigned kUuidBytes = 16;
    switch (cell.type.kind) {
      case Kind::kBool:
        return append_primitive(cell.column.bits()[cell.row] ? Primitive::kTrue : Primitive::kFalse, {}, out);
      case Kind::kDecimal: return append_decimal(cell, out);
      case Kind::kUtf8: return append_bytes(Primitive::kString, cell.column.string_at(cell.row), out);
      case Kind::kBinary: return append_bytes(Primitive::kBinary, cell.column.string_at(cell.row), out);
      case Kind::kList: return append_list(cell, out);
      case Kind::kFixedBinary:
        if (cell.type.fixed_size != kUuidBytes) fail_type(cell.type);
        return append_primitive(Primitive::kUuid, cell.child(0, cell.row).bytes(kUuidBytes), out);
      case Kind::kVariant:
        if (cell.column.children[0].string_at(cell.row) != metadata()) {
          fail(ErrorCode::kUnsupported, "a shredded variant has other metadata than the one that holds it");
        }
        return append(cell.child(1, cell.row), std::nullopt, out);
      default: {
        const Primitive primitive = primitive_of(cell.type);
        return append_primitive(primitive, cell.bytes(cell.type.width()), out);
      }
    }
  }

  std::string_view metadata_;
  variant::Keys keys_;
  Shredding shredding_;
};

class UnshreddedValues final : public Array {
 public:
  UnshreddedValues(ArrayPtr metadata, ArrayPtr residual, ArrayPtr typed, Shredding shredding)
      : Array(shredding == Shredding::kBare ? "vortex.variant" : "vortex.parquet.variant", binary_type(true),
              metadata->size()),
        metadata_(std::move(metadata)),
        residual_(std::move(residual)),
        typed_(std::move(typed)),
        shredding_(shredding) {}

  Bitmap validity(const Selection& rows) const override {
    Bitmap valid = residual_->validity(rows);
    const Bitmap typed = typed_->validity(rows);
    if (valid.empty() || typed.empty()) return {};
    valid.or_with(typed.view());
    return valid;
  }

  void append_values(const Selection& rows, Builder& out) const override {
    auto& builder = out.as<BytesBuilder>();
    for_each_value(rows, Bitmap(out.pending_validity(rows.size())),
                   [&](std::string_view value) { builder.append(value); });
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    // Headers, ids and offsets add at most this much to each byte of a typed value.
    constexpr uint64_t kGreatestGrowth = 16;
    const uint64_t typed = saturating_multiply(decoded_bytes(*typed_, rows, Measure::kAtMost), kGreatestGrowth);
    if (measure == Measure::kAtMost) return saturating_add(residual_->variable_bytes(rows, measure), typed);
    uint64_t bytes = 0;
    for_each_value(rows, validity(rows), [&](std::string_view value) { bytes += value.size(); });
    return bytes;
  }

 private:
  /// Rows that are null are not read, and give no bytes. `valid` may be empty.
  template <class Visit>
  void for_each_value(const Selection& rows, const Bitmap& valid, const Visit& visit) const {
    const auto decode_part = [&](const Array& part) {
      const Field as = working_form({.type = with_nullable(part.type(), true)});
      const std::unique_ptr<Builder> builder = Builder::make(as, rows.size());
      builder->mark_nulls(valid.view());
      part.append_to(rows, *builder);
      return builder->finish();
    };
    const Column metadata = decode_part(*metadata_);
    const Column residual = decode_part(*residual_);
    const Column typed = decode_part(*typed_);
    std::optional<Assembler> assembler;
    std::string value;
    for (uint64_t row = 0; row < rows.size(); ++row) {
      value.clear();
      if (metadata.is_valid(row)) {
        at_place([&] { return encoding(); },
                 [&] {
                   const std::string_view keys = metadata.string_at(row);
                   if (!assembler || assembler->metadata() != keys) assembler.emplace(keys, shredding_);
                   assembler->append(Cell{residual, *residual_->type(), row}, Cell{typed, *typed_->type(), row}, value);
                 });
        if (value.empty()) append_primitive(Primitive::kNull, {}, value);
      }
      visit(value);
    }
  }

  ArrayPtr metadata_;
  ArrayPtr residual_;
  ArrayPtr typed_;
  Shredding shredding_;
};

}  // namespace

ArrayPtr unshredded_values(ArrayPtr metadata, ArrayPtr residual, ArrayPtr typed, Shredding shredding) {
  return std::make_shared<UnshreddedValues>(std::move(metadata), std::move(residual), std::move(typed), shredding);
}

}  // namespace tailrace
