#pragma once

#include <string_view>

namespace followspot {

/// Whether this is the name of Mesa's software renderer.
bool is_software_renderer(std::string_view name);

/// The same for the calling thread's context.
bool draws_in_software();

/// That renderer, as Debian 12 has it, looks through all contexts' unfinished pictures with no lock, and now and then
/// crashes when two draw at once. So they take turns, in the order in which they came. On a GPU this does nothing.
class SoftwareTurn {
public:
    /// A preview is slow and has a low priority, so it must not hold up an output.
    enum class Among { outputs, previews };

    /// The calling thread must have a context.
    explicit SoftwareTurn(Among among);
    SoftwareTurn(const SoftwareTurn&) = delete;
    SoftwareTurn& operator=(const SoftwareTurn&) = delete;
    ~SoftwareTurn();

private:
    struct Line;

    Line* line_ = nullptr;
};

}  // namespace followspot
