#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>

#include "core/error.h"
#include "core/mailbox.h"
#include "core/time.h"

namespace followspot::test {

/// A path in the test data, which is other people's work and lies outside the repository.
std::string data(const std::string& relative);

/// False if the test data is missing; with CI=true that is also a failure.
bool has_data();

#define REQUIRE_DATA() \
    if (!followspot::test::has_data()) GTEST_SKIP() << "no test data: set FOLLOWSPOT_TEST_DATA"

/// A folder that goes when the test ends.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::string path(const std::string& relative) const { return folder_ / relative; }

    /// Makes the file and its folders, and returns its path.
    std::string write(const std::string& relative, std::string_view content) const;

private:
    std::filesystem::path folder_;
};

std::string contents(const std::filesystem::path& file);

/// The message of the Error that `work` throws, or "no error".
std::string error_from(const std::function<void()>& work);

/// Collects what the user would be told.
struct Messages {
    Guarded<std::string> all;

    Notify notify() {
        return [this](Severity, const std::string& message) {
            all.with([&](std::string& text) { text += message + "\n"; });
        };
    }
};

/// Polls until `condition` holds. The patience is generous: tests wait for events, and never time them.
bool eventually(const std::function<bool()>& condition, Duration patience = 30s);

}  // namespace followspot::test
