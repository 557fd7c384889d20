#include "base/buffer.h"

#include "base/resources.h"

namespace tailrace {
namespace {

class Allocation {
 public:
  explicit Allocation(uint64_t size)
      : resources_(Resources::current()), size_(size), data_(resources_->allocate(size)) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { resources_->deallocate(data_, size_); }

  std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  std::shared_ptr<Resources> resources_;
  uint64_t size_;
  void* data_;
};

}  // namespace

std::shared_ptr<std::byte> allocate_bytes(uint64_t size) {
  auto allocation = std::make_shared<Allocation>(saturating_add(size, kSlackBytes));
  std::byte* data = allocation->data();
  return {std::move(allocation), data};
}

Buffer Buffer::copy_of(ByteSpan bytes) {
  Vector<std::byte> copy;
  copy.append(bytes);
  return copy.finish();
}

Buffer Buffer::aligned(size_t alignment) const {
  return reinterpret_cast<uintptr_t>(data()) % alignment == 0 ? *this : copy_of(bytes_);
}

}  // namespace tailrace
