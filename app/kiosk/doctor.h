#pragma once

#include "core/finding.h"

namespace followspot {

/// Prints what this machine offers and lacks, each lack with its remedy. A lack is a result, not a failure.
void run_doctor(bool json);

void print_findings(std::span<const Finding> findings, bool json);

}  // namespace followspot
