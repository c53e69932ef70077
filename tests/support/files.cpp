#include "tests/support/files.h"

#include <cstdlib>
#include <random>
#include <thread>

#include "core/text.h"

namespace followspot::test {

std::string data(const std::string& relative) {
    const char* folder = std::getenv("FOLLOWSPOT_TEST_DATA");
    return std::filesystem::absolute(folder != nullptr ? folder : FOLLOWSPOT_SOURCE "/../shared/data") / relative;
}

bool has_data() {
    if (std::filesystem::exists(data("models"))) return true;
    const char* ci = std::getenv("CI");
    EXPECT_FALSE(ci != nullptr && std::string(ci) == "true") << "CI needs the test data";
    return false;
}

Scratch::Scratch()
    : folder_(std::filesystem::temp_directory_path() / text("followspot-", std::random_device()()) / "scratch") {
    create_directories(folder_);
}

Scratch::~Scratch() {
    std::error_code ignored;
    remove_all(folder_.parent_path(), ignored);
}

std::string Scratch::write(const std::string& relative, std::string_view content) const {
    create_directories((folder_ / relative).parent_path());
    write_file(path(relative), content);
    return path(relative);
}

std::string contents(const std::filesystem::path& file) {
    return read_file(file, 1024);
}

std::string error_from(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

bool eventually(const std::function<bool()>& condition, Duration patience) {
    for (const TimePoint end = Clock::now() + patience; Clock::now() < end; std::this_thread::sleep_for(2ms)) {
        if (condition()) return true;
    }
    return false;
}

}  // namespace followspot::test
