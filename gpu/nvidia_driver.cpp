#include "gpu/nvidia_driver.h"

#include <fstream>

#include "core/error.h"
#include "core/text.h"

namespace followspot {

std::string nvidia_driver_version() {
    std::string version;
    std::ifstream("/sys/module/nvidia/version") >> version;
    return version;
}

std::string cuda_advice(std::string_view driver_version) {
    constexpr int first_for_cuda_12 = 525, first_for_cuda_13 = 580;
    const double branch = parse_number(driver_version.substr(0, driver_version.find('.'))).value_or(0);
    if (branch < first_for_cuda_12)
        return text(branch > 0 ? text("driver ", branch, " is too old") : "it needs an NVIDIA card and its driver",
                    ": install driver ", first_for_cuda_12, " or later, restart, and run this again");
    const std::string toolkit = branch >= first_for_cuda_13 ? "cuda-toolkit-13-0 (cuda-toolkit-12-9 for a GTX 10 card)"
                                                            : text("cuda-toolkit-12-9, since CUDA 13 needs driver ",
                                                                   first_for_cuda_13, " and this is ", branch, ",");
    return text("install ", toolkit,
                " from NVIDIA's repository and build again; Debian 12's own nvidia-cuda-toolkit is too old");
}

}  // namespace followspot
