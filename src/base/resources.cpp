#include "base/resources.h"

#include <utility>

#include "base/error.h"
#include "base/pool.h"

namespace tailrace {
namespace {

thread_local const std::shared_ptr<Resources>* scoped_resources = nullptr;

/// No machine has this much, and refusing it here keeps an allocator's own rounding from wrapping.
constexpr uint64_t kImpossibleBytes = uint64_t{1} << 46;

}  // namespace

Resources::Resources(std::shared_ptr<Allocator> allocator, std::shared_ptr<Counters> counters, std::stop_token stop)
    : allocator_(std::move(allocator)),
      counters_(counters ? std::move(counters) : std::make_shared<Counters>()),
      stop_(std::move(stop)) {
  if (!allocator_) allocator_ = default_allocator();
}

void Resources::check_cancelled() const {
  if (stop_.stop_requested()) fail(ErrorCode::kCancelled, "the query was cancelled");
}

const std::shared_ptr<Resources>& Resources::current() {
  if (scoped_resources) return *scoped_resources;
  static const auto* const unscoped = new std::shared_ptr<Resources>(std::make_shared<Resources>());
  return *unscoped;
}

void* Resources::allocate(uint64_t size) {
  void* data = size < kImpossibleBytes ? allocator_->allocate(size) : nullptr;
  if (!data) fail(ErrorCode::kLimit, "the allocator refused {} bytes", size);
  ++counters_->allocations;
  counters_->bytes_allocated += size;
  const uint64_t live = counters_->live_bytes += size;
  uint64_t peak = counters_->peak_bytes;
  while (peak < live && !counters_->peak_bytes.compare_exchange_weak(peak, live)) {
  }
  return data;
}

void Resources::deallocate(void* data, uint64_t size) noexcept {
  counters_->live_bytes -= size;
  allocator_->deallocate(data, size);
}

ResourceScope::ResourceScope(std::shared_ptr<Resources> resources)
    : resources_(std::move(resources)), outer_(std::exchange(scoped_resources, &resources_)) {}

ResourceScope::~ResourceScope() { scoped_resources = outer_; }

}  // namespace tailrace
