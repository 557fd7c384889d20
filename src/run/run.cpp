#include "run/run.h"

#include <algorithm>
#include <utility>

namespace tailrace {
namespace {

Context with_a_thread(Context context) {
  context.threads = std::max(1U, context.threads);
  return context;
}

}  // namespace

Run::Run(Context context, std::shared_ptr<Counters> counters)
    : context_(with_a_thread(std::move(context))),
      resources_(std::make_shared<Resources>(context_.allocator, std::move(counters), context_.stop)),
      budget_(std::make_shared<MemoryBudget>(context_.memory_limit, context_.threads)),
      fetcher_(budget_) {}

void Run::warn(const std::string& message) {
  if (!context_.on_warning) return;
  const std::lock_guard lock(telling_);
  if (warnings_.insert(message).second) context_.on_warning(message);
}

void Run::report(const Progress& progress) {
  if (!context_.on_progress) return;
  const std::lock_guard lock(telling_);
  context_.on_progress(progress);
}

}  // namespace tailrace
