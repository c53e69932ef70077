#pragma once

#include <functional>
#include <future>
#include <list>
#include <string>

namespace followspot {

/// Something opened or loaded for a show: a source, an observer, a calibration, an input or a sink.
using Part = std::shared_ptr<void>;

/// Makes and frees parts on threads of their own, so that the caller never waits. Work on one device is done in the
/// order in which it was asked for; work with no device is independent. One thread at a time.
/// Its destructor waits for all work.
class Jobs {
public:
    using Make = std::function<Part(const std::stop_token& cancelled)>;

    struct Job {
        std::string device;
        std::stop_source stop;
        std::shared_future<void> done;
        // Once it is done, one of these.
        Part part;
        std::string failure;

        bool is_done() const;
    };

    std::shared_ptr<Job> start(const std::string& device, Make make);

    /// Asks it to stop, and frees whatever it has made.
    void cancel(const std::shared_ptr<Job>& job);

    /// Frees it once every other holder has let go.
    void retire(const std::string& device, Part part);

    /// How many threads are at work.
    std::size_t busy();

private:
    std::shared_future<void> run(const std::string& device, std::function<void()> work);

    std::list<std::pair<std::string, std::shared_future<void>>> threads_;
};

}  // namespace followspot
