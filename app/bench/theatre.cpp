// Whole shows on the loopback address. A command counts as shown at the vblank of the first frame whose pixels have
// changed.

#include <random>

#include "app/bench/benchmarks.h"
#include "app/bench/fixtures.h"
#include "app/bench/jitter_relay.h"
#include "engine/live_show.h"
#include "io/midi_ports.h"
#include "io/osc.h"
#include "io/psn.h"
#include "io/udp.h"

namespace followspot {
namespace {

using namespace std::string_literals;

constexpr int universes = 16, trackers = 64;
constexpr double dmx_hz = 44, tracker_hz = 60;
constexpr Duration jitter = 5ms;

std::string two_bytes(int number) {
    return {static_cast<char>(number >> 8), static_cast<char>(number)};
}

std::string levels_with(bool blackout) {
    return "\xFF"s + (blackout ? '\xFF' : '\0') + std::string(510, '\x40');
}

std::string artnet_packet(int universe, bool blackout) {
    return "Art-Net\0\0\x50\0\x0E\0\0"s + static_cast<char>(universe) + "\0\x02\0"s + levels_with(blackout);
}

std::string sacn_packet(int universe, int sequence, bool blackout) {
    const auto layer = [](const std::string& content) {
        return two_bytes(0x7000 + 2 + static_cast<int>(content.size())) + content;
    };
    const std::string data = layer("\x02\xA1\0\0\0\x01\x02\x01\0"s + levels_with(blackout));
    const std::string framing = layer("\0\0\0\x02"s + std::string(64, '\0') + "\x64\0\0"s +
                                      static_cast<char>(sequence) + '\0' + two_bytes(universe) + data);
    return "\0\x10\0\0ASC-E1.17\0\0\0"s + layer("\0\0\0\x04"s + std::string(16, 'b') + framing);
}

/// Sends to ports of this machine, and takes what the show sends.
class Desk {
public:
    static int free_port() { return Desk().port(); }

    int port() const { return socket_.local().port(); }
    void send(int to, std::string_view bytes) const { socket_.send(bytes, local_endpoint("127.0.0.1", to)); }

private:
    UdpSocket socket_{UdpSocket::Role::listen, local_endpoint("127.0.0.1", 0)};
};

Show show_for(const Settings& settings, int psn_port) {
    Show show{settings, {{.name = "white", .fade_s = 0, .background = {1, 1, 1, 1}}, {.name = "black", .fade_s = 0}}};
    show.looks.push_back(built_in_looks().front());
    show.settings.cameras.front().source = text("psn:", psn_port);
    show.settings.stage = {.picture_width_m = 10, .picture_depth_m = 10};
    return show;
}

LiveOptions headless(bool previews) {
    return {{.previews = previews}, [](const Settings&) { return make_headless_gl(); }};
}

/// The vblank of the first frame after `from` that is lit, or dark.
TimePoint wait_for_change(LiveShow& live, TimePoint from, bool lit) {
    for (const TimePoint end = Clock::now() + 10s; Clock::now() < end; std::this_thread::sleep_for(10ms)) {
        live.poll();
        for (const auto& [picture, vblank] : live.engine().projections()->sent_between(from, TimePoint::max())) {
            if ((*pixel_at(picture, {0.5, 0.5}) > 127) == lit) return vblank;
        }
    }
    fail("a command did not show within ten seconds");
}

/// `trial` darkens or lights the stage, and says how long that took. It is called at random phases of the refresh.
Json row_of(const char* name, LiveShow& live, Duration length, const std::function<Duration(bool lit)>& trial) {
    std::mt19937 random(1);
    std::vector<Duration> times;
    for (const TimePoint end = Clock::now() + length; Clock::now() < end || times.size() % 2 != 0;) {
        std::this_thread::sleep_for(from_ms(std::uniform_real_distribution(20.0, 70.0)(random)));
        times.push_back(trial(times.size() % 2 != 0));
    }
    std::ranges::sort(times);
    const Duration period = live.engine().status().run.period;
    const auto refreshes = [&](double share) {
        return rounded(ratio(times[std::lround(share * static_cast<double>(times.size() - 1))], period), 2);
    };
    return {{"what", name},
            {"trials", times.size()},
            {"p50_refreshes", refreshes(0.5)},
            {"p95_refreshes", refreshes(0.95)},
            {"max_refreshes", refreshes(1)}};
}

/// Both ends are ours. Null if this machine has neither ALSA's sequencer nor JACK.
std::unique_ptr<Input> connect_midi(LiveShow& live, const Notify& notify) {
    for (const char* system : {"alsa", "jack"}) {
        try {
            std::unique_ptr<Input> output = open_midi_output({.output = "virtual", .system = system}, notify);
            live.execute(SetValue{"midi.system", std::string(system)});
            live.execute(SetValue{"midi.input", "Followspot:out"s});
            std::this_thread::sleep_for(1s);
            return output;
        } catch (const Error& error) {
            notify(Severity::warning, error.what());
        }
    }
    return nullptr;
}

void time_commands(const Settings& settings, Duration length, const Notify& notify, Json& result) {
    const Desk desk;
    Show show = show_for(settings, Desk::free_port());
    const int osc = show.settings.osc_port = Desk::free_port(), artnet = show.settings.artnet_port = Desk::free_port();
    const int sacn = show.settings.sacn_port = Desk::free_port();
    show.settings.midi.patch = "cc 1: blackout";
    LiveShow live(show, headless(true), notify);
    wait_for_change(live, Clock::now(), true);
    std::this_thread::sleep_for(3s);  // The pacer starts with a long lead.
    const auto add = [&](const char* name, const std::function<void(bool lit)>& send) {
        result["rows"].push_back(row_of(name, live, length, [&](bool lit) {
            const TimePoint sent = Clock::now();
            send(lit);
            return wait_for_change(live, sent, lit) - sent;
        }));
    };
    add("OSC blackout", [&](bool lit) { desk.send(osc, osc_bytes({"/followspot/blackout", {lit ? 0 : 1}})); });
    add("OSC cue", [&](bool lit) { desk.send(osc, osc_bytes({"/followspot/cue", {lit ? 1 : 2}})); });
    add("Art-Net blackout", [&](bool lit) { desk.send(artnet, artnet_packet(0, !lit)); });
    add("sACN blackout", [&, sequence = 0](bool lit) mutable { desk.send(sacn, sacn_packet(1, ++sequence, !lit)); });
    if (const std::unique_ptr<Input> midi = connect_midi(live, notify))
        add("MIDI blackout", [&](bool lit) { midi->send_midi("\xB0\x01"s + (lit ? '\0' : '\x7F')); });
    result["renderer"] = live.gl().renderer();
    result["refresh_ms"] = rounded(to_ms(live.engine().status().run.period), 2);
}

Json time_follower(const Settings& settings, Duration length, const Notify& notify) {
    Show leading = show_for(settings, Desk::free_port()), following = show_for(settings, Desk::free_port());
    const JitterRelay relay(leading.settings.link.port = free_tcp_port(), jitter);
    following.settings.link.leader = text("127.0.0.1:", relay.port());
    LiveShow leader(leading, headless(true), notify), follower(following, headless(true), notify);
    std::this_thread::sleep_for(2s);
    return row_of("follower from leader", leader, length, [&](bool lit) {
        const TimePoint sent = Clock::now();
        leader.execute(GoToCue{lit ? 0 : 1});
        const TimePoint first = wait_for_change(leader, sent, lit);
        return std::chrono::abs(wait_for_change(follower, sent, lit) - first);
    });
}

void send_trackers(const Desk& desk, int port, int frame) {
    std::vector<PsnTracker> all;
    for (std::uint16_t id = 0; id < trackers; ++id) {
        const std::div_t cell = std::div(id, 8);
        all.push_back({id, "", Vec3{cell.rem - 3.5 + 0.3 * std::sin(frame / tracker_hz), 0, cell.quot - 3.5}});
    }
    const PsnHeader header{static_cast<std::uint64_t>(frame * 1e6 / tracker_hz), static_cast<std::uint8_t>(frame)};
    for (const std::string& packet : psn_data_packets(header, all)) desk.send(port, packet);
}

/// The universes come as Art-Net and as sACN. The trackers come in, are lit, and go out again as PosiStageNet.
void count_frames(const Settings& settings, Duration length, bool is_busy, const Notify& notify, Json& result) {
    const Desk desk;
    const int psn = Desk::free_port();
    Show show = show_for(settings, psn);
    show.go_to_cue(2);
    const int artnet = show.settings.artnet_port = Desk::free_port(),
              sacn = show.settings.sacn_port = Desk::free_port();
    show.settings.psn = text("127.0.0.1:", desk.port());
    LiveShow live(show, headless(false), notify);
    const TimePoint start = Clock::now();
    int dmx_frames = 0, tracker_frames = 0;
    const auto run_until = [&](Duration end) {
        for (; Clock::now() < start + end; std::this_thread::sleep_for(1ms)) {
            const double time_s = is_busy ? to_seconds(Clock::now() - start) : 0;
            for (; tracker_frames < time_s * tracker_hz; ++tracker_frames) send_trackers(desk, psn, tracker_frames);
            for (; dmx_frames < time_s * dmx_hz; ++dmx_frames) {
                for (int universe = 0; universe < universes; ++universe) {
                    desk.send(artnet, artnet_packet(universe, false));
                    desk.send(sacn, sacn_packet(universe + 1, dmx_frames, false));
                }
            }
        }
    };
    run_until(2s);
    live.engine().telemetry().take_period();
    run_until(2s + length);
    const RunStatistics run = live.engine().telemetry().take_period();
    const std::string name = is_busy ? "busy_" : "quiet_";
    result[name + "tracks"] = live.engine().status().world->tracks.size();
    result[name + "frames"] = run.frames.count;
    result[name + "missed"] = run.missed;
}

}  // namespace

void bench_theatre(const Settings& settings, const BenchOptions& options, const Notify& notify) {
    const Duration length = options.seconds > 0 ? from_seconds(options.seconds) : 10s;
    const Notify warn = quietly(notify);
    Json result{{"cpu", processor_name()}, {"clock", "software"}};
    time_commands(settings, length, warn, result);
    result["rows"].push_back(time_follower(settings, length, warn));
    count_frames(settings, length, false, warn, result);
    count_frames(settings, length, true, warn, result);
    print_result(result, options.json, {"what", "trials", "p50_refreshes", "p95_refreshes", "max_refreshes"});
}

}  // namespace followspot
