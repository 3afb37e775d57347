#pragma once

/// Marks what a shared library exports. Everything else in kiln's is hidden.
#define KILN_EXPORT __attribute__((visibility("default")))
