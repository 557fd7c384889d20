// Python's buffers and functions as the library's inputs and sinks. Each is made under the GIL, and used without it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "api/in_memory.h"
#include "python/interpreter.h"
#include "tailrace/io.h"

namespace tailrace::python {

/// Borrows the bytes of any contiguous buffer.
SharedBytes borrow_buffer(const nb::object& object);

/// `reader` is a Reader of _readers.py.
std::shared_ptr<const Source> python_source(const nb::object& reader, uint64_t size, const Source::Coalescing& cost,
                                            const std::string& name);

/// `read(size)` gives at most that many bytes, and none only at the end.
std::function<size_t(std::span<std::byte>)> python_pipe(nb::object read, std::string name);

/// `write(data)` is that of a binary file.
std::shared_ptr<Sink> python_sink(nb::object write, std::string name);

}  // namespace tailrace::python
