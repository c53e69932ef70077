#include "app/run/log.h"

#include <spdlog/async.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace followspot {
namespace {

struct Log {
    static constexpr std::size_t queue_length = 1024;

    Log(spdlog::sink_ptr sink, const char* pattern)
        : logger(std::make_shared<spdlog::async_logger>("", std::move(sink), queue,
                                                        spdlog::async_overflow_policy::overrun_oldest)) {
        logger->set_pattern(pattern);
    }
    Log(const Log&) = delete;
    Log& operator=(const Log&) = delete;
    ~Log() {
        if (const std::size_t dropped = queue->overrun_counter(); dropped > 0)
            logger->warn("warning: {} messages were dropped", dropped);
    }

    std::shared_ptr<spdlog::details::thread_pool> queue =
        std::make_shared<spdlog::details::thread_pool>(queue_length, 1);
    std::shared_ptr<spdlog::logger> logger;
};

Notify writing_to(std::shared_ptr<Log> log) {
    return [log = std::move(log)](Severity severity, const std::string& message) {
        log->logger->info("{}{}", severity == Severity::warning ? "warning: " : "", message);
    };
}

}  // namespace

Notify make_log() {
    return writing_to(std::make_shared<Log>(std::make_shared<spdlog::sinks::stderr_sink_mt>(), "followspot: %v"));
}

Notify make_rotating_log(const std::filesystem::path& file, std::size_t cap_bytes) {
    constexpr std::size_t older_files = 4;
    auto log = std::make_shared<Log>(
        std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file, cap_bytes, older_files), "%Y-%m-%d %H:%M:%S %v");
    log->logger->flush_on(spdlog::level::info);  // The power may go at any time.
    return writing_to(std::move(log));
}

}  // namespace followspot
