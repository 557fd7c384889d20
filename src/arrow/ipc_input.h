// Arrow IPC files and streams as inputs. They are untrusted, and their buffers are borrowed.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "arrow/ipc_format.h"
#include "base/file_bytes.h"
#include "base/read_some.h"
#include "scan/input.h"

namespace tailrace {

/// Which of the two `head` is the start of, if either. It should hold 64 bytes, or all that there are.
std::optional<IpcFormat> detect_ipc(ByteSpan head);

/// Opens a file or a stream, whichever `bytes` holds, and reads its schema. It can be scanned any number of times.
InputPtr open_ipc(const FileBytes& bytes);

/// Opens a stream that can be read only once, such as a pipe, and reads its schema. `name` stands for it in messages.
InputPtr open_ipc_pipe(ReadSome read, std::string name);

}  // namespace tailrace
