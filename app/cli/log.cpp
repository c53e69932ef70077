#include "app/cli/log.h"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace followspot {
namespace {

struct Log {
    static constexpr std::size_t queue_length = 1024;

    Log() { logger->set_pattern("followspot: %v"); }
    Log(const Log&) = delete;
    Log& operator=(const Log&) = delete;
    ~Log() {
        if (const std::size_t dropped = queue->overrun_counter(); dropped > 0)
            logger->warn("warning: {} messages were dropped", dropped);
    }

    std::shared_ptr<spdlog::details::thread_pool> queue =
        std::make_shared<spdlog::details::thread_pool>(queue_length, 1);
    std::shared_ptr<spdlog::logger> logger = std::make_shared<spdlog::async_logger>(
        "", std::make_shared<spdlog::sinks::stderr_sink_mt>(), queue, spdlog::async_overflow_policy::overrun_oldest);
};

}  // namespace

Notify make_log() {
    return [log = std::make_shared<Log>()](Severity severity, const std::string& message) {
        log->logger->info("{}{}", severity == Severity::warning ? "warning: " : "", message);
    };
}

}  // namespace followspot
