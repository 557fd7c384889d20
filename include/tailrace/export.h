#pragma once

/* Marks what the shared library exports. Everything else is hidden. */
#define TAILRACE_API __attribute__((visibility("default")))

/* Hides the private state of an exported class. */
#define TAILRACE_LOCAL __attribute__((visibility("hidden")))
