#include "base/pending_read.h"

#include <unistd.h>

#include "base/assert.h"
#include "base/numbers.h"
#include "base/resources.h"
#include "base/waiting.h"

namespace tailrace {

struct PendingRead::Group {
  std::vector<std::weak_ptr<PendingRead>> reads;
};

PendingRead::PendingRead(std::shared_ptr<const Source> source, Extent extent, std::shared_ptr<Group> group)
    : source_(std::move(source)), extent_(extent), group_(std::move(group)), process_(getpid()) {}

uint64_t PendingRead::request_count() const {
  const Source::Coalescing cost = source_->coalescing();
  return cost.max_open_requests == 0 ? 1 : ceil_div(extent_.length, std::max<uint64_t>(cost.max_bytes, 1));
}

bool PendingRead::claim(std::vector<Source::Range>& ranges) {
  const uint64_t count = request_count();
  const std::lock_guard lock(mutex_);
  if (stage_ != Stage::kWaiting) return false;
  bytes_ = allocate_bytes(extent_.length);
  const uint64_t step = ceil_div(extent_.length, count);
  for (uint64_t at = 0; at < extent_.length; at += step) {
    ranges.push_back({extent_.offset + at, {bytes_.get() + at, std::min(step, extent_.length - at)}});
  }
  stage_ = Stage::kStarted;
  current_counters().read_requests += count;
  current_counters().bytes_read += extent_.length;
  return true;
}

void PendingRead::finish(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  stage_ = Stage::kDone;
  failure_ = std::move(failure);
  done_.notify_all();
}

void PendingRead::start(const std::function<void()>& on_end) {
  std::vector<Source::Range> ranges;
  Source::Done done = [self = shared_from_this(), on_end](std::exception_ptr failure) {
    on_end();
    self->finish(std::move(failure));
  };
  if (!claim(ranges)) return on_end();
  try {
    source_->start_read(ranges, std::move(done));
  } catch (...) {
    on_end();
    finish(std::current_exception());
  }
}

void PendingRead::read_group() {
  std::vector<std::shared_ptr<PendingRead>> claimed;
  claimed.reserve(group_->reads.size());
  std::exception_ptr failure;
  try {
    std::vector<Source::Range> ranges;
    for (const std::weak_ptr<PendingRead>& member : group_->reads) {
      std::shared_ptr<PendingRead> read = member.lock();
      if (read && read->claim(ranges)) claimed.push_back(std::move(read));
    }
    if (!ranges.empty()) source_->read(ranges);
  } catch (...) {
    failure = std::current_exception();
  }
  for (const auto& read : claimed) read->finish(failure);
  if (failure) std::rethrow_exception(failure);
}

Buffer PendingRead::wait_for(const Extent& part) {
  TAILRACE_ASSERT(extent_.contains(part));
  std::unique_lock lock(mutex_);
  if (stage_ == Stage::kWaiting) {
    lock.unlock();
    read_group();
    lock.lock();
  }
  wait_unless_stopped(done_, lock, Resources::current()->stop(), [&] { return stage_ == Stage::kDone; });
  if (failure_) std::rethrow_exception(failure_);
  return {{bytes_.get() + (part.offset - extent_.offset), part.length}, shared_from_this()};
}

bool PendingRead::is_done() const {
  const std::lock_guard lock(mutex_);
  return stage_ == Stage::kDone;
}

bool PendingRead::is_usable() const {
  if (process_ != getpid()) return false;
  const std::lock_guard lock(mutex_);
  return !failure_;
}

std::shared_ptr<PendingRead> PendingReads::find(const Extent& extent) const {
  const std::lock_guard lock(mutex_);
  const auto first = by_offset_.lower_bound(extent.end() - std::min(extent.end(), longest_));
  for (auto entry = first; entry != by_offset_.end() && entry->first <= extent.offset; ++entry) {
    std::shared_ptr<PendingRead> read = entry->second.lock();
    if (read && read->extent().contains(extent) && read->is_usable()) return read;
  }
  return nullptr;
}

std::vector<std::shared_ptr<PendingRead>> PendingReads::add(std::span<const Extent> extents) {
  const auto group = std::make_shared<PendingRead::Group>();
  std::vector<std::shared_ptr<PendingRead>> reads;
  reads.reserve(extents.size());
  for (const Extent& extent : extents) reads.push_back(std::make_shared<PendingRead>(source_, extent, group));
  group->reads.assign(reads.begin(), reads.end());

  const std::lock_guard lock(mutex_);
  if (by_offset_.size() >= sweep_at_) {
    std::erase_if(by_offset_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = 2 * by_offset_.size() + 64;
  }
  for (const auto& read : reads) {
    by_offset_.emplace(read->extent().offset, read);
    longest_ = std::max(longest_, read->extent().length);
  }
  return reads;
}

}  // namespace tailrace
