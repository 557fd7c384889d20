#pragma once

namespace tailrace {

/// The release, such as "0.1.0".
const char* version();

}  // namespace tailrace
