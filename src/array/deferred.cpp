#include "array/deferred.h"

#include "array/wrapper_array.h"
#include "base/lazy.h"

namespace tailrace {
namespace {

class DeferredArray final : public WrapperArray {
 public:
  DeferredArray(TypePtr type, uint64_t size, std::function<ArrayPtr()> make)
      : WrapperArray("array", std::move(type), size), make_(std::move(make)) {}

  uint64_t chunk_end(uint64_t) const override { return size(); }
  ArrayPtr field(size_t index) const override { return target(0).field(index); }

 private:
  const Array& target(uint64_t) const override {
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
