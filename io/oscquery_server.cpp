#include <microhttpd.h>

#include <condition_variable>
#include <mutex>

#include "core/worker.h"
#include "io/names.h"
#include "io/oscquery.h"
#include "io/udp.h"

namespace followspot {
namespace {

/// The control thread only copies the show. The server's thread makes the answer, and yields to everything else.
class OscQueryServer final : public Input {
public:
    explicit OscQueryServer(const Endpoint& endpoint) : connection_{text("OSCQuery on TCP port ", endpoint.port())} {
        constexpr unsigned most_connections = 32, idle_s = 10;
        const unsigned flags = MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_POLL |
                               (endpoint.address.ss_family == AF_INET6 ? MHD_USE_IPv6 : MHD_NO_FLAG);
        daemon_ = {MHD_start_daemon(flags, static_cast<std::uint16_t>(endpoint.port()), nullptr, nullptr, handle, this,
                                    MHD_OPTION_SOCK_ADDR, &endpoint.address, MHD_OPTION_CONNECTION_LIMIT,
                                    most_connections, MHD_OPTION_CONNECTION_TIMEOUT, idle_s, MHD_OPTION_END),
                   MHD_stop_daemon};
        if (!daemon_) fail("TCP port ", endpoint.port(), " of ", endpoint.host(), ": ", listening_problem());
    }

    std::vector<Command> take(const Show& show, const ShaderInputs& shader_inputs, TimePoint now) override {
        constexpr Duration copy_interval = 20ms;
        const std::lock_guard lock(mutex_);
        if (!is_asked_ || now < copy_at_) return {};
        copy_ = {show};
        for (std::size_t place = 0; place < std::min(show.looks.size(), most_queried_looks); ++place) {
            for (const Layer& layer : show.looks[place].layers) {
                if (layer.content == "shader" && shader_inputs) copy_.inputs[layer.file] = shader_inputs(layer.file);
            }
        }
        is_asked_ = false;
        copy_at_ = now + copy_interval;
        copied_.notify_one();
        return {};
    }

    Connections connections() const override {
        const std::lock_guard lock(mutex_);
        return {connection_};
    }

private:
    struct Copy {
        Show show;
        std::map<std::string, std::vector<Parameter>> inputs;
    };

    QueryAnswer answer(std::string_view method, std::string_view address, const std::string& attribute) {
        std::unique_lock lock(mutex_);
        if (method != MHD_HTTP_METHOD_GET) {
            ++connection_.dropped;
            return {MHD_HTTP_METHOD_NOT_ALLOWED};
        }
        connection_.note(short_name(address), Clock::now());
        is_asked_ = true;
        if (!copied_.wait_for(lock, 2s, [&] { return !is_asked_; })) return {MHD_HTTP_SERVICE_UNAVAILABLE};
        Copy copy = std::move(copy_);
        lock.unlock();
        return answer_query(
            std::move(copy.show), [&](const std::string& file) { return copy.inputs[file]; }, address, attribute);
    }

    static MHD_Result handle(void* own, MHD_Connection* connection, const char* url, const char* method,
                             const char* /*version*/, const char* /*upload*/, std::size_t* /*upload_size*/,
                             void** /*state*/) {
        configure_thread("oscquery", Worker::Urgency::background);
        QueryAnswer reply{MHD_HTTP_INTERNAL_SERVER_ERROR};
        try {
            std::string attribute;
            const auto first_key = [](void* found, MHD_ValueKind, const char* key, const char*) {
                *static_cast<std::string*>(found) = key;
                return MHD_NO;
            };
            MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, first_key, &attribute);
            reply = static_cast<OscQueryServer*>(own)->answer(method, url, attribute);
        } catch (const std::exception& error) {
            reply.json = error.what();
        }
        const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> response(
            MHD_create_response_from_buffer(reply.json.size(), reply.json.data(), MHD_RESPMEM_MUST_COPY),
            MHD_destroy_response);
        if (!response) return MHD_NO;
        if (reply.status == MHD_HTTP_OK)
            MHD_add_response_header(response.get(), MHD_HTTP_HEADER_CONTENT_TYPE, "application/json");
        return MHD_queue_response(connection, reply.status, response.get());
    }

    mutable std::mutex mutex_;
    std::condition_variable copied_;
    bool is_asked_ = false;
    Copy copy_;
    TimePoint copy_at_;
    Connection connection_;
    std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon_{nullptr, MHD_stop_daemon};
};

}  // namespace

std::unique_ptr<Input> serve_oscquery(const Settings& settings, const Notify& notify) {
    auto server = about("OSCQuery", [&] {
        return std::make_unique<OscQueryServer>(local_endpoint(settings.osc_address, settings.oscquery_port));
    });
    notify(Severity::info,
           text("Answering OSCQuery on TCP port ", settings.oscquery_port, " of ", settings.osc_address));
    return server;
}

}  // namespace followspot
