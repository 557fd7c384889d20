#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <span>

#include "tailrace/export.h"

namespace tailrace {

/// Bytes that can be read at any offset, such as a file or an object in a store. They must not change while in use.
class TAILRACE_API Source {
 public:
  struct Range {
    std::uint64_t offset = 0;
    std::span<std::byte> destination;
  };

  /// How ranges are merged before read() sees them. With a `max_gap` above 0, requests count as costly: whole segments
  /// are fetched, many in one call. Otherwise a few rows read only the pages that hold them.
  struct Coalescing {
    std::uint64_t max_gap = 0;          ///< Unwanted bytes that are worth reading to save a request.
    std::uint64_t max_bytes = 8 << 20;  ///< Merging stops at this size.

    /// Above 0, start_read() does not block, and scans keep about this many ranges in flight ahead of their decoding.
    /// Larger ranges than `max_bytes` are then cut, so that several connections share them.
    unsigned max_open_requests = 0;
  };

  /// Is given null, or what went wrong.
  using Done = std::function<void(std::exception_ptr failure)>;

  virtual ~Source() = default;

  virtual std::uint64_t size() const = 0;

  /// Fills every destination or throws. Ranges lie within size(). Called from many threads at once.
  virtual void read(std::span<const Range> ranges) const = 0;

  virtual Coalescing coalescing() const { return {}; }

  /// As read(), but may return at once. Unless it throws, it calls `done` exactly once, on any thread, after its last
  /// write to a destination. The destinations and the Source live as long as `done` does, but `ranges` ends with the
  /// call. So the Source may be destroyed by whichever thread destroys `done`.
  virtual void start_read(std::span<const Range> ranges,
                          Done done) const {  // NOLINT(performance-*): overrides keep it.
    read(ranges);
    done(nullptr);
  }
};

/// Takes an output's bytes, in order, from one thread at a time.
class TAILRACE_API Sink {
 public:
  virtual ~Sink() = default;

  /// Appends all of `bytes` or throws.
  virtual void write(std::span<const std::byte> bytes) = 0;
};

}  // namespace tailrace
