#include "gpu/driver_environment.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include "gpu/gl_context.h"
#include "gpu/nvidia_driver.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "unset";
}

TEST(DriverEnvironment, GSyncIsOffUnlessTheUserAsksForIt) {
    unsetenv("__GL_GSYNC_ALLOWED");
    setenv("__GL_VRR_ALLOWED", "1", 1);
    make_desktop_gl({.display = "window"});
    EXPECT_EQ(variable("__GL_GSYNC_ALLOWED"), "0");
    EXPECT_EQ(variable("__GL_VRR_ALLOWED"), "1");
}

TEST(DriverEnvironment, UnderWaylandTheKernelTellsOfASecondGpu) {
    const auto offloads = [](const std::string& booted_with, const std::string& second) {
        const Scratch pci;
        for (const std::string& driver : {booted_with, second}) {
            std::filesystem::create_directory(pci.path(driver));
            std::filesystem::create_symlink("../../drivers/" + driver, pci.path(driver + "/driver"));
            pci.write(driver + "/boot_vga", driver == booted_with ? "1\n" : "0\n");
        }
        return has_nvidia_offload_gpu(pci.path(""));
    };
    setenv("WAYLAND_DISPLAY", "wayland-0", 1);
    EXPECT_TRUE(offloads("i915", "nvidia"));
    EXPECT_TRUE(offloads("amdgpu", "nvidia"));
    EXPECT_FALSE(offloads("nvidia", "i915"));
    EXPECT_FALSE(offloads("i915", "nouveau"));
    unsetenv("WAYLAND_DISPLAY");
    EXPECT_FALSE(offloads("i915", "nvidia")) << "Xorg would list it as a provider";
}

TEST(DriverEnvironment, OffloadCanBeTakenBackButNotTheUsersOwn) {
    constexpr const char *offload = "__NV_PRIME_RENDER_OFFLOAD", *vendor = "__GLX_VENDOR_LIBRARY_NAME";
    for (const char* name : {offload, vendor}) unsetenv(name);
    EXPECT_TRUE(set_prime_offload(true));
    EXPECT_EQ(variable(offload) + variable(vendor), "1nvidia");
    EXPECT_TRUE(set_prime_offload(false));
    EXPECT_EQ(variable(offload) + variable(vendor), "unsetunset");
    setenv(offload, "0", 1);
    EXPECT_FALSE(set_prime_offload(true) || set_prime_offload(false));
    EXPECT_EQ(variable(offload) + variable(vendor), "0unset");
    unsetenv(offload);
}

TEST(NvidiaDriver, TheAdviceOnCudaFitsIt) {
    using testing::HasSubstr;
    using testing::Not;
    for (const char* version : {"525.60.13", "535.247.01", "575.64"})
        EXPECT_THAT(cuda_advice(version), AllOf(HasSubstr("cuda-toolkit-12"), Not(HasSubstr("cuda-toolkit-13"))));
    EXPECT_THAT(cuda_advice("580.65.06"), HasSubstr("install cuda-toolkit-13"));
    for (const char* version : {"470.256.02", ""})
        EXPECT_THAT(cuda_advice(version), AllOf(HasSubstr("driver 525 or later"), Not(HasSubstr("cuda-toolkit"))));
}

}  // namespace
}  // namespace followspot::test
