// The two containers of Arrow IPC.
#pragma once

#include <string_view>

namespace tailrace {

/// A stream is a schema and then batches. A file wraps one in kIpcMagic and adds a footer that indexes it.
enum class IpcFormat { kFile, kStream };

constexpr std::string_view kIpcMagic = "ARROW1";

}  // namespace tailrace
