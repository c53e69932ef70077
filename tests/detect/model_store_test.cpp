#include "detect/store/model_store.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <map>
#include <thread>

#include "tests/support/files.h"
#include "tests/support/onnx_builder.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

/// Answers each path with fixed bytes, on a free port of the loopback address.
class Server {
public:
    explicit Server(std::map<std::string, std::string> replies) : replies_(std::move(replies)) {
        setenv("no_proxy", "127.0.0.1", 1);
        socklen_t size = sizeof address_;
        auto* generic = reinterpret_cast<sockaddr*>(&address_);
        if (bind(socket_, generic, size) != 0 || listen(socket_, 4) != 0 || getsockname(socket_, generic, &size) != 0)
            fail("no server");
        thread_ = std::thread([this] { serve(); });
    }
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server() {
        shutdown(socket_, SHUT_RDWR);
        thread_.join();
        close(socket_);
    }

    std::string url(const std::string& path) const { return text("http://127.0.0.1:", ntohs(address_.sin_port), path); }

private:
    void serve() {
        for (int client = 0; (client = accept(socket_, nullptr, nullptr)) >= 0; close(client)) {
            std::string request(4096, '\0');
            recv(client, request.data(), request.size(), 0);
            const auto found = replies_.find(request.substr(4, request.find(' ', 4) - 4));
            const std::string reply = found == replies_.end() ? "HTTP/1.0 404 Not Found\r\n\r\n" : found->second;
            send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
        }
    }

    std::map<std::string, std::string> replies_;
    int socket_ = socket(AF_INET, SOCK_STREAM, 0);
    sockaddr_in address_{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    std::thread thread_;
};

std::string reply_with(const std::string& body, std::size_t length) {
    return text("HTTP/1.0 200 OK\r\nContent-Length: ", length, "\r\n\r\n", body);
}

TEST(ModelStore, FollowsARedirectShowsProgressAndKeepsAModelThatRuns) {
    const std::string model = tiny_onnx({});
    const Server server({{"/tiny.onnx?raw=1", "HTTP/1.0 302 Found\r\nLocation: /storage\r\n\r\n"},
                         {"/storage", reply_with(model, model.size())}});
    const Scratch scratch;
    std::int64_t done = 0;
    const std::filesystem::path file = fetch_model(server.url("/tiny.onnx?raw=1"), scratch.path("models"),
                                                   [&](std::int64_t bytes, std::int64_t) { done = bytes; });
    EXPECT_EQ(file, scratch.path("models/tiny.onnx"));
    EXPECT_EQ(contents(file), model);
    EXPECT_EQ(done, std::ssize(model));
}

TEST(ModelStore, KeepsAModelOnlyWithItsChecksum) {
    const Scratch scratch;
    const std::string model = tiny_onnx({});
    const std::string sum = run_program({"sha256sum", scratch.write("original", model)}).out.substr(0, 64);
    const Server server({{"/m.onnx", reply_with(model, model.size())}});
    const auto fetch = [&](const std::string& sha256) {
        fetch_model(server.url("/m.onnx"), scratch.path("models"), [](std::int64_t, std::int64_t) {}, sha256);
    };
    EXPECT_THAT(error_from([&] { fetch(std::string(64, 'A')); }), HasSubstr("its SHA-256 checksum is " + sum));
    EXPECT_THAT(error_from([&] { fetch("abc"); }), HasSubstr("64 digits"));
    EXPECT_TRUE(std::filesystem::is_empty(scratch.path("models")));
    fetch(sum);
    EXPECT_EQ(contents(scratch.path("models/m.onnx")), model);
    for (const KnownModel& known : known_models()) EXPECT_EQ(known.sha256.size(), 64) << known.name;
}

TEST(ModelStore, KeepsNothingThatFailsAndLeavesTheOldFile) {
    const Server server({{"/cut/m.onnx", reply_with("abc", 5000)},
                         {"/page/m.onnx", reply_with("<html>", 6)},
                         {"/huge/m.onnx", reply_with("abc", 1UL << 40)}});
    const Scratch scratch;
    const std::string old = scratch.write("models/m.onnx", "the old one");
    const auto refusal = [&](const std::string& address) {
        return error_from([&] { fetch_model(address, scratch.path("models"), [](std::int64_t, std::int64_t) {}); });
    };
    EXPECT_THAT(refusal(server.url("/absent/m.onnx")), HasSubstr("404"));
    EXPECT_THAT(refusal(server.url("/cut/m.onnx")), HasSubstr("/cut/m.onnx: "));
    EXPECT_THAT(refusal(server.url("/page/m.onnx")), HasSubstr("web page"));
    EXPECT_THAT(refusal(server.url("/huge/m.onnx")), HasSubstr("limit"));
    EXPECT_THAT(refusal(server.url("/m.pt")), HasSubstr(".onnx"));
    EXPECT_THAT(refusal("yolox_huge"), HasSubstr("models list"));
    EXPECT_THAT(error_from([&] {
                    fetch_model(server.url("/page/m.onnx"), scratch.path("models"),
                                [](std::int64_t, std::int64_t) { fail("cancelled"); });
                }),
                HasSubstr("cancelled"));
    EXPECT_EQ(contents(old), "the old one");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path("models")), {}), 1);
}

}  // namespace
}  // namespace followspot::test
