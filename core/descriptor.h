#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

namespace followspot {

/// Owns what `open` or `socket` returned, which is negative if that failed.
class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) close(number_);
    }

    int get() const { return number_; }

private:
    int number_;
};

/// Why the last system call failed.
inline std::string system_cause() {
    return std::generic_category().message(errno);
}

}  // namespace followspot
