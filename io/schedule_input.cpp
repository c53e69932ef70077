#include "io/schedule_input.h"

#include <deque>

#include "io/pjlink.h"

namespace followspot {
namespace {

std::vector<Destination> projectors_of(const ScheduleSettings& settings) {
    constexpr std::size_t most = 16;
    std::vector<Destination> all;
    for (const std::string& address : items_of(settings.projectors))
        all.push_back(about("schedule.projectors", [&] { return parse_projector_address(address); }));
    if (all.size() > most) fail("schedule.projectors: the limit is ", most);
    return all;
}

class ScheduleInput final : public Input {
public:
    ScheduleInput(const ScheduleSettings& settings, const Notify& notify, std::function<WallTime()> clock)
        : schedule_(settings), clock_(std::move(clock)), notify_(notify), runner_("schedule", notify) {
        for (const Destination& destination : projectors_of(settings))
            projectors_.emplace_back(destination, settings.password, notify);
    }

    std::vector<Command> take(const Show& show, const ShaderInputs& shader_inputs, TimePoint now) override {
        std::vector<Command> commands;
        for (const Action* action : schedule_.advance(clock_())) {
            runner_.run(*action, show, shader_inputs, now, commands);
            connection_.note(action->words, now);
        }
        if (const std::optional<bool> power = schedule_.wants_power()) {
            for (PjlinkProjector& projector : projectors_) projector.want_power(*power);
            if (const bool open = schedule_.is_open(); std::exchange(was_open_, open) != open) {
                connection_.name = open ? "Schedule: open" : "Schedule: closed";
                notify_(Severity::info, connection_.name);
            }
        }
        return commands;
    }

    Connections connections() const override {
        Connections all{connection_};
        all.front().fault = runner_.fault();
        for (const PjlinkProjector& projector : projectors_) all.push_back(projector.connection());
        return all;
    }

private:
    Schedule schedule_;
    std::function<WallTime()> clock_;
    Notify notify_;
    ActionRunner runner_;
    Connection connection_{"Schedule"};
    std::optional<bool> was_open_;
    std::deque<PjlinkProjector> projectors_;
};

}  // namespace

void check_schedule(const ScheduleSettings& settings) {
    const Schedule tried(settings);
    projectors_of(settings);
}

std::unique_ptr<Input> run_schedule(const ScheduleSettings& settings, const Notify& notify,
                                    std::function<WallTime()> clock) {
    return std::make_unique<ScheduleInput>(settings, notify, std::move(clock));
}

}  // namespace followspot
