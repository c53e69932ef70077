#include <algorithm>
#include <random>
#include <utility>

#include "core/worker.h"
#include "io/link.h"
#include "io/link_messages.h"
#include "io/link_socket.h"

namespace followspot {
namespace {

class Leader final : public WatchingInput {
public:
    Leader(const Endpoint& own, Notify notify)
        : notify_(std::move(notify)),
          connection_{text("Leading on TCP port ", own.port())},
          socket_(own),
          thread_("leader", [this] { step(); }) {}

    Sink& sink() override { return sink_; }
    bool leads() const override { return true; }

    std::vector<Command> take(const Show& /*show*/, const ShaderInputs& /*inputs*/, TimePoint /*now*/) override {
        return {};
    }

    void lead(const LeaderState& state) override {
        const std::lock_guard lock(mutex_);
        if (state_ == state) return;
        state_ = state;
        has_news_ = true;
        socket_.wake();
    }

    Connections connections() const override {
        const std::lock_guard lock(mutex_);
        return {connection_};
    }

private:
    struct WorldSink final : Sink {
        explicit WorldSink(Leader& owner) : leader(owner) {}

        void offer(SharedWorld world) override {
            const std::lock_guard lock(leader.mutex_);
            leader.world_.swap(world);
            leader.socket_.wake();
        }

        Leader& leader;
    };

    struct Peer {
        TimePoint heard;
        bool wants_world = false;
    };

    /// False if it is malformed, or from one too many.
    bool answer(const LinkSocket::Message& message, const std::optional<LeaderState>& state, TimePoint now) {
        const std::optional<LinkMessage> parsed = parse_link(message.bytes);
        const auto* ping = parsed ? std::get_if<LinkPing>(&*parsed) : nullptr;
        // A follower has one connection for its cues, and may have one for the world.
        if (ping == nullptr || (peers_.size() == 2 * most_followers && !peers_.contains(message.peer))) return false;
        peers_[message.peer] = {now, ping->wants_world};
        if (state) socket_.send(message.peer, link_bytes(LinkState{run_, ping->sent, now.time_since_epoch(), *state}));
        return true;
    }

    void step() {
        constexpr Duration patience = 2s;
        const std::optional<LinkSocket::Message> message = socket_.receive(50ms);
        const TimePoint now = Clock::now();
        std::unique_lock lock(mutex_);
        const std::optional<LeaderState> state = state_;
        const bool has_news = std::exchange(has_news_, false);
        const SharedWorld world = std::exchange(world_, nullptr);
        lock.unlock();

        std::erase_if(peers_, [&](const auto& peer) { return now - peer.second.heard > patience; });
        const bool is_sound = message && answer(*message, state, now);
        std::uint64_t dropped = message && !is_sound ? 1 : 0;
        std::string world_bytes;
        for (const auto& [name, peer] : peers_) {
            if (has_news && !peer.wants_world)
                dropped += socket_.send(name, link_bytes(LinkState{run_, {}, now.time_since_epoch(), *state})) ? 0 : 1;
            if (!world || !peer.wants_world) continue;
            if (world_bytes.empty()) world_bytes = link_bytes(*world);
            dropped += socket_.send(name, world_bytes) ? 0 : 1;
        }
        const long count = std::ranges::count_if(peers_, [](const auto& peer) { return !peer.second.wants_world; });
        const std::string words = text(count, count == 1 ? " follower" : " followers");
        if (const long before = std::exchange(count_, count); before != count)
            notify_(count > before ? Severity::info : Severity::warning,
                    text(count > before ? "A follower has joined" : "a follower is lost", "; now ", words));

        lock.lock();
        connection_.dropped += dropped;
        if (is_sound) connection_.note(words, now);
        connection_.fault = peers_.empty() ? "no follower" : "";
    }

    Notify notify_;
    std::uint64_t run_ = std::random_device()();
    std::map<std::string, Peer> peers_;
    long count_ = 0;

    mutable std::mutex mutex_;
    std::optional<LeaderState> state_;
    bool has_news_ = false;
    SharedWorld world_;
    Connection connection_;

    LinkSocket socket_;
    WorldSink sink_{*this};
    Worker thread_;
};

}  // namespace

std::unique_ptr<WatchingInput> lead_followers(const Settings& settings, const Notify& notify) {
    auto leader = std::make_unique<Leader>(local_endpoint(settings.osc_address, settings.link.port), notify);
    notify(Severity::info, text("Leading on TCP port ", settings.link.port, " of ", settings.osc_address));
    return leader;
}

}  // namespace followspot
