#include "io/midi_ports.h"

#include <RtMidi.h>
#include <alsa/asoundlib.h>
#include <jack/jack.h>

#include <algorithm>
#include <condition_variable>
#include <type_traits>
#include <utility>

#include "core/text.h"
#include "core/worker.h"
#include "io/midi_receiver.h"
#include "io/names.h"
#include "media/content/sound_device.h"

namespace followspot {
namespace {

constexpr const char* client_name = "Followspot";
constexpr Duration check_interval = 1s;

/// RtMidi would print its own complaint at every attempt, and takes a missing JACK for no error.
RtMidi::Api reachable_system(const std::string& system) {
    if (system == "jack") {
        jack_set_error_function([](const char*) {});
        jack_client_t* client = jack_client_open("Followspot probe", JackNoStartServer, nullptr);
        if (client == nullptr) fail("JACK is not running");
        jack_client_close(client);
        return RtMidi::UNIX_JACK;
    }
    quieten_alsa();
    snd_seq_t* sequencer = nullptr;
    if (const int status = snd_seq_open(&sequencer, "default", SND_SEQ_OPEN_DUPLEX, SND_SEQ_NONBLOCK); status < 0)
        fail("ALSA's sequencer cannot be opened: ", snd_strerror(status));
    snd_seq_close(sequencer);
    return RtMidi::LINUX_ALSA;
}

/// A port that is connected again when its device comes back. One thread at a time.
template <typename Midi>
class Port {
public:
    Port(const std::string& system, std::string wanted, Notify notify)
        : midi_(reachable_system(system), client_name), wanted_(std::move(wanted)), notify_(std::move(notify)) {
        midi_.setErrorCallback(
            [](RtMidiError::Type, const std::string& cause, void* own) {
                static_cast<Port*>(own)->error_.with([&](auto& last) { last = cause; });
            },
            this);
        connect();
    }

    Midi& midi() { return midi_; }

    /// Any thread.
    std::string fault() const { return fault_.copy(); }

    void check(TimePoint now) {
        if (now < check_at_ || is_virtual()) return;
        check_at_ = now + check_interval;
        std::string cause;
        try {
            connect();
        } catch (const Error& error) {
            cause = error.what();
        }
        if (fault_.with([&](std::string& last) { return std::exchange(last, cause).empty(); }) == cause.empty()) return;
        notify_(cause.empty() ? Severity::info : Severity::warning,
                cause.empty() ? text("MIDI: ", open_, " is back") : text("MIDI: ", cause, "; waiting for it"));
    }

private:
    bool is_virtual() const { return lower_case(wanted_) == "virtual"; }

    void connect() {
        const char* own_name = std::is_same_v<Midi, RtMidiIn> ? "in" : "out";
        std::vector<std::string> names(is_virtual() ? 0 : midi_.getPortCount());
        for (unsigned index = 0; index < names.size(); ++index) names[index] = midi_.getPortName(index);
        if (std::ranges::count(names, open_) > 0 && !open_.empty()) return;
        if (!std::exchange(open_, {}).empty()) midi_.closePort();
        const auto found = std::ranges::find_if(names, [&](const std::string& name) {
            return lower_case(name).find(lower_case(wanted_)) != std::string::npos;
        });
        if (found == names.end() && !is_virtual()) {
            std::string others;
            for (const std::string& name : names) others += text(others.empty() ? "" : ", ", short_name(name));
            fail("no port has ", excerpt(wanted_), " in its name; there are ", others.empty() ? "none" : others);
        }
        error_.with([](std::string& last) { last.clear(); });
        is_virtual() ? midi_.openVirtualPort(own_name)
                     : midi_.openPort(static_cast<unsigned>(found - names.begin()), own_name);
        if (const std::string cause = error_.copy(); !cause.empty()) fail(cause);
        if (!is_virtual()) open_ = *found;
    }

    Guarded<std::string> error_, fault_;
    Midi midi_;
    std::string wanted_, open_;
    Notify notify_;
    TimePoint check_at_;
};

class MidiInput final : public Input {
public:
    MidiInput(const MidiSettings& settings, const Notify& notify)
        : receiver_(settings.input, notify), port_(settings.system, settings.input, notify) {
        // Show Control and timecode are wanted, and a keyboard's sign of life is not.
        port_.midi().ignoreTypes(false, false, true);
        port_.midi().setCallback(receive, this);
        thread_.emplace("midi in", [this] {
            std::this_thread::sleep_for(50ms);
            port_.check(Clock::now());
        });
    }

    std::vector<Command> take(const Show& show, const ShaderInputs& shader_inputs, TimePoint now) override {
        const std::lock_guard lock(mutex_);
        return receiver_.take(show, shader_inputs, now);
    }

    std::optional<TimecodeReading> timecode() const override {
        const std::lock_guard lock(mutex_);
        return receiver_.timecode();
    }

    Connections connections() const override {
        const std::lock_guard lock(mutex_);
        Connections all = receiver_.connections();
        if (std::string fault = port_.fault(); !fault.empty()) all.front().fault = std::move(fault);
        return all;
    }

private:
    static void receive(double /*since_last_s*/, std::vector<unsigned char>* message, void* own) {
        constexpr unsigned char first_real_time = 0xF8;
        if (message->empty() || message->front() >= first_real_time) return;
        const TimePoint now = Clock::now();
        auto& input = *static_cast<MidiInput*>(own);
        const std::lock_guard lock(input.mutex_);
        input.receiver_.receive({reinterpret_cast<const char*>(message->data()), message->size()}, now);
    }

    mutable std::mutex mutex_;
    MidiReceiver receiver_;
    Port<RtMidiIn> port_;
    std::optional<Worker> thread_;
};

/// Sends from a thread of its own, since RtMidi waits when its buffer is full.
class MidiOutput final : public Input {
public:
    MidiOutput(const MidiSettings& settings, const Notify& notify)
        : connection_{"MIDI to " + settings.output},
          port_(settings.system, settings.output, notify),
          thread_("midi out", [this] { send(); }) {}

    std::vector<Command> take(const Show& /*show*/, const ShaderInputs& /*inputs*/, TimePoint /*now*/) override {
        return {};
    }

    bool send_midi(const std::string& bytes) override {
        constexpr std::size_t most_waiting = 1024;
        const std::lock_guard lock(mutex_);
        if (waiting_.size() > most_waiting || !port_.fault().empty()) {
            ++connection_.dropped;
        } else {
            waiting_ += bytes;
            connection_.note(text(bytes.size(), " bytes"), Clock::now());
            queued_.notify_one();
        }
        return true;
    }

    Connections connections() const override {
        const std::lock_guard lock(mutex_);
        Connection connection = connection_;
        connection.fault = port_.fault();
        return {connection};
    }

private:
    void send() {
        std::unique_lock lock(mutex_);
        queued_.wait_for(lock, 50ms, [&] { return !waiting_.empty(); });
        const std::string bytes = std::exchange(waiting_, {});
        lock.unlock();
        const auto starts_message = [](char byte) { return (byte & 0x80) != 0 && byte != '\xF7'; };
        for (auto start = bytes.begin(); start != bytes.end();) {
            const std::vector<unsigned char> message(start, std::find_if(start + 1, bytes.end(), starts_message));
            port_.midi().sendMessage(&message);
            start += std::ssize(message);
        }
        port_.check(Clock::now());
    }

    mutable std::mutex mutex_;
    std::condition_variable queued_;
    std::string waiting_;
    Connection connection_;
    Port<RtMidiOut> port_;
    Worker thread_;
};

template <typename Kind>
std::unique_ptr<Input> open_port(const MidiSettings& settings, const Notify& notify) {
    try {
        return about("MIDI", [&] { return std::make_unique<Kind>(settings, notify); });
    } catch (const RtMidiError& error) {
        fail("MIDI: ", error.what());
    }
}

}  // namespace

std::unique_ptr<Input> listen_for_midi(const MidiSettings& settings, const Notify& notify) {
    std::unique_ptr<Input> input = open_port<MidiInput>(settings, notify);
    notify(Severity::info, "Listening for MIDI on the port " + settings.input);
    return input;
}

std::unique_ptr<Input> open_midi_output(const MidiSettings& settings, const Notify& notify) {
    return open_port<MidiOutput>(settings, notify);
}

}  // namespace followspot
