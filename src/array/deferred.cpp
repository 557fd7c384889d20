#include "array/deferred.h"

#include "base/lazy.h"

namespace tailrace {
namespace {

class DeferredArray final : public Array {
 public:
  DeferredArray(TypePtr type, uint64_t size, std::function<ArrayPtr()> make)
      : Array("array", std::move(type), size), make_(std::move(make)) {}

  Bitmap validity(const Selection& rows) const override { return made().validity(rows); }
  void append_values(const Selection& rows, Builder& out) const override { made().append_values(rows, out); }
  void read_fixed(const Selection& rows, FixedSpan out) const override { made().read_fixed(rows, out); }
  Bitmap test(const ValueTest& test, const Selection& rows) const override { return made().test(test, rows); }
  ArrayPtr field(size_t index) const override { return made().field(index); }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    return made().variable_bytes(rows, measure);
  }

  std::optional<Coded> coded(const Selection& rows, const Field& entries) const override {
    return made().coded(rows, entries);
  }

 private:
  const Array& made() const {
    return *array_.get([this] {
      ArrayPtr array = make_();
      make_ = nullptr;  // Frees what only the making needed, such as compressed bytes.
      return array;
    });
  }

  mutable std::function<ArrayPtr()> make_;  // Guarded by array_.
  Lazy<ArrayPtr> array_;
};

}  // namespace

ArrayPtr deferred_array(TypePtr type, uint64_t size, std::function<ArrayPtr()> make) {
  return std::make_shared<DeferredArray>(std::move(type), size, std::move(make));
}

}  // namespace tailrace
