#pragma once

/// The version of these headers. The build reads its version from these three lines.
#define WICK_VERSION_MAJOR 0
#define WICK_VERSION_MINOR 1
#define WICK_VERSION_PATCH 0
