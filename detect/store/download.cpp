#include "detect/store/download.h"

#include <curl/curl.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

struct Transfer {
    const Progress& progress;
    std::int64_t limit_bytes;
    std::exception_ptr cancelled;
};

int report(void* data, curl_off_t total, curl_off_t done, curl_off_t /*upload_total*/, curl_off_t /*uploaded*/) {
    Transfer& transfer = *static_cast<Transfer*>(data);
    try {
        transfer.progress(done, total);
    } catch (...) {
        transfer.cancelled = std::current_exception();  // It must not pass through curl.
        return 1;
    }
    return std::max(done, total) > transfer.limit_bytes ? 1 : 0;
}

}  // namespace

void download(const std::string& url, const std::filesystem::path& file, std::int64_t limit_bytes,
              const Progress& progress) {
    const auto close = [](std::FILE* stream) { std::fclose(stream); };
    const std::unique_ptr<std::FILE, decltype(close)> out(std::fopen(file.c_str(), "wb"));
    if (!out) fail(file.string(), ": ", std::generic_category().message(errno));
    const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> session(curl_easy_init(), curl_easy_cleanup);
    const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(session.get(), option, value); };
    constexpr long patience_s = 30;
    std::array<char, CURL_ERROR_SIZE> cause{};
    Transfer transfer{progress, limit_bytes};
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_REDIR_PROTOCOLS_STR, lower_case(url).starts_with("https:") ? "https" : "http,https");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_CONNECTTIMEOUT, patience_s);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, patience_s);
    set(CURLOPT_ERRORBUFFER, cause.data());
    set(CURLOPT_WRITEDATA, out.get());
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFOFUNCTION, report);
    set(CURLOPT_XFERINFODATA, &transfer);

    const CURLcode result = curl_easy_perform(session.get());
    if (transfer.cancelled) std::rethrow_exception(transfer.cancelled);
    if (result == CURLE_ABORTED_BY_CALLBACK) fail(url, ": larger than the limit of ", limit_bytes >> 20, " MiB");
    if (result == CURLE_WRITE_ERROR || std::fflush(out.get()) != 0)
        fail(file.string(), ": ", std::generic_category().message(errno));
    if (result != CURLE_OK) fail(url, ": ", cause[0] != '\0' ? cause.data() : curl_easy_strerror(result));
}

}  // namespace followspot
