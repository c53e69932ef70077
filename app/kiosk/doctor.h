#pragma once

namespace followspot {

/// Prints what this machine offers and lacks, each lack with its remedy. A lack is a result, not a failure.
void run_doctor(bool json);

}  // namespace followspot
