#include "python/python_io.h"

#include <fmt/format.h>

#include <algorithm>

namespace tailrace::python {
namespace {

class PythonSource final : public Source {
 public:
  PythonSource(const nb::object& reader, uint64_t size, const Coalescing& cost, const std::string& name)
      : read_(share(reader.attr("read"))), size_(size), cost_(cost), place_("cannot read " + name) {}

  uint64_t size() const override { return size_; }
  Coalescing coalescing() const override { return cost_; }

  void read(std::span<const Range> ranges) const override {
    call_python(place_, [&] {
      for (const Range& range : ranges) fill(range);
    });
  }

 private:
  void fill(const Range& range) const {
    const size_t wanted = range.destination.size();
    if (wanted == 0) return;
    size_t given = 0;
    for (const nb::handle item : (*read_)(range.offset, wanted)) {
      const SharedBytes piece = borrow_buffer(nb::borrow(item));
      if (given + piece.span.size() <= wanted)
        std::copy_n(piece.span.data(), piece.span.size(), range.destination.data() + given);
      given += piece.span.size();
    }
    if (given != wanted) {
      throw Error(ErrorCode::kIo, fmt::format("{}: expected {} bytes at offset {}, but got {}; has it changed?", place_,
                                              wanted, range.offset, given));
    }
  }

  SharedObject read_;
  uint64_t size_;
  Coalescing cost_;
  std::string place_;
};

class PythonSink final : public Sink {
 public:
  PythonSink(nb::object write, std::string name)
      : write_(share(std::move(write))), place_("cannot write " + std::move(name)) {}

  void write(std::span<const std::byte> bytes) override {
    call_python(place_, [&] {
      while (!bytes.empty()) bytes = bytes.subspan(write_some(bytes.first(std::min(bytes.size(), kMostAtOnce))));
    });
  }

 private:
  static constexpr size_t kMostAtOnce = 4 << 20;

  size_t write_some(std::span<const std::byte> bytes) const {
    // A copy, since the file may keep what it is given.
    const nb::object result = (*write_)(nb::bytes(bytes.data(), bytes.size()));
    // A raw file may take only a part, and a home-made one often returns nothing.
    size_t taken = bytes.size();
    if (PyLong_CheckExact(result.ptr())) nb::try_cast(result, taken);
    if (taken == 0) throw Error(ErrorCode::kIo, fmt::format("{}: it takes no more bytes", place_));
    return std::min(taken, bytes.size());
  }

  SharedObject write_;
  std::string place_;
};

}  // namespace

SharedBytes borrow_buffer(const nb::object& object) {
  // For as long as the view lives, its object can be neither resized nor closed.
  nb::object view = nb::steal(PyMemoryView_GetContiguous(object.ptr(), PyBUF_READ, 'C'));
  if (!view) throw nb::python_error();
  const Py_buffer* buffer = PyMemoryView_GET_BUFFER(view.ptr());
  const std::span bytes(static_cast<const std::byte*>(buffer->buf), static_cast<size_t>(buffer->len));
  return {bytes, share(std::move(view))};
}

std::shared_ptr<const Source> python_source(const nb::object& reader, uint64_t size, const Source::Coalescing& cost,
                                            const std::string& name) {
  return std::make_shared<PythonSource>(reader, size, cost, name);
}

std::function<size_t(std::span<std::byte>)> python_pipe(nb::object read, std::string name) {
  return [read = share(std::move(read)), place = "cannot read " + std::move(name)](std::span<std::byte> destination) {
    const SharedBytes part = call_python(place, [&] { return borrow_buffer((*read)(destination.size())); });
    if (part.span.size() > destination.size())
      throw Error(ErrorCode::kIo, fmt::format("{}: it gave more bytes than were asked for", place));
    std::ranges::copy(part.span, destination.begin());
    return part.span.size();
  };
}

std::shared_ptr<Sink> python_sink(nb::object write, std::string name) {
  return std::make_shared<PythonSink>(std::move(write), std::move(name));
}

}  // namespace tailrace::python
