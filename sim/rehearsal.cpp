#include "sim/rehearsal.h"

#include <utility>

#include "detect/props/prop_observer.h"
#include "engine/layer_needs.h"
#include "engine/observer_table.h"
#include "show/cast.h"
#include "show/props.h"

namespace followspot {
namespace {

constexpr Duration start = 1h;
/// Time stamps are rounded, and a frame that is exactly as old as asked must count.
constexpr Duration rounding = 10us;

/// The projector is where the camera is, and sees what it sees.
Calibration same_view_for(Size size) {
    const Vec2 sides{1.0 * size.width, 1.0 * size.height};
    const PinholeModel lens{.size = size, .focal = {sides.x, sides.x}, .centre = sides * 0.5, .position = {0, 0, 1}};
    return {lens, lens, 0, Calibration::Known::plane, false};
}

std::unique_ptr<Observer> observer_for(const ObserverRequest& request, const std::optional<Prop>& taught) {
    if (!taught || request.name != prop_observer_name) return observer_type(request.name).make(request);
    std::vector<FollowedProp> given;
    given.push_back({*taught, about("the taught prop", [&] { return make_prop_tracker(*taught); })});
    return make_prop_observer(request, std::move(given));
}

}  // namespace

Frame Rehearsal::viewed(const Show& show, const Frame& frame) {
    return apply_view(engine_options(show.settings, {same_view_for(frame.size)}).views.front(), frame);
}

Rehearsal::Rehearsal(Show show, Size size, const RehearsalOptions& options, const Notify& notify) : options_(options) {
    Settings& settings = show.settings;
    settings.cameras[0].source.clear();
    // Only our own light makes ghosts.
    settings.drop_ghosts = settings.drop_ghosts && options.relight;
    if (options.taught && !has_prop(settings, options.taught->name)) add_prop_name(settings, options.taught->name);
    const Calibrations calibrations{same_view_for(size)};
    std::vector<std::unique_ptr<Observer>> observers;
    std::vector<ClassNames> names;
    std::vector<ObserverStatus> statuses;
    for (ObserverRequest& request : observer_requests(settings, 0)) {
        if (!observer_type(request.name).needs_images) fail(request.name, " does not look at images");
        request.projections = projections_;
        request.stepped = true;
        if (options.taught && request.name == tag_observer_name)
            remove_prop_name(request.settings, options.taught->name);
        observers.push_back(observer_for(request, options.taught));
        const ObserverStatus& status = statuses.emplace_back(observers.back()->status());
        names.push_back(status.class_names);
        notify(Severity::info, describe(status));
    }
    const ClassTable classes(names);
    if (const std::string problem = classes.problem_with(items_of(settings.classes)); !problem.empty()) fail(problem);
    tracking_.emplace(std::move(observers), engine_options(settings, calibrations), projections_, notify);
    tracking_->casting().set_cast(show.performers);
    for (const auto& [name, id] : options.names) names_to_give_.emplace_back(place_in_cast(show.performers, name), id);
    if (options.labels) mask_map_.emplace(size);
    if (!options.relight && !options.draws) return;
    if (const std::string need = unmet_need(show.looks[show.current_look()], statuses); !need.empty())
        notify(Severity::warning, need);
    OutputSetup output = output_setup(show, 0, calibrations, {});
    output.look_set.class_names = *classes.names();
    state_ = output.state;
    looks_.emplace(LoaderOptions{size, notify});
    looks_->load(std::move(output.look_set), TimePoint(start));
    painter_.emplace(size, *looks_);
}

Rehearsal::Answer Rehearsal::step(Frame frame) {
    const TimePoint now = frame.exposure += start;
    const auto observe_due = [&] {
        for (; !waiting_.empty() && waiting_.front().exposure + options_.ahead <= now + rounding;
             waiting_.pop_front()) {
            tracking_->observe(waiting_.front(), [&] { return now; });
            // The tables keep a mask from the one slot that has it.
            if (mask_map_ && waiting_.size() > 1) mask_map_->draw(tracking_->lit(), now, {});
        }
    };
    // A picture that the observers are to see must be drawn before they see it.
    if (!options_.relight) waiting_.push_back(frame);
    observe_due();
    std::erase_if(names_to_give_,
                  [&](const auto& name) { return tracking_->casting().assign(name.first, name.second); });
    Answer answer{.time = now};
    if (painter_) {
        looks_->step(now);
        painter_->draw(tracking_->lit(), now, state_);
        Frame picture = painter_->read_picture();
        answer.under_light = under(frame, picture);
        picture.exposure = now;
        if (options_.relight) projections_->add(std::move(picture));
    }
    if (options_.relight) {
        waiting_.push_back(std::exchange(has_begun_, true) ? answer.under_light : frame);
        observe_due();
    }

    answer.world = tracking_->lit().world;
    const Box whole{0, 0, 1, 1};
    std::vector<std::uint32_t> ids;
    for (const Track& track : answer.world->tracks) {
        const Vec2 centre = place(track, now, answer.world->prediction).box.centre();
        if (now >= track.fade_out ||
            (track.missed && !whole.contains(answer.world->sightline(track).to_output(centre))))
            continue;
        answer.lit.push_back(track);
        ids.push_back(track.id);
    }
    if (mask_map_) answer.labels = mask_map_->draw(tracking_->lit(), now, ids);
    return answer;
}

std::vector<std::uint32_t> Rehearsal::awaited_tracks() const {
    std::vector<std::uint32_t> ids(names_to_give_.size());
    std::ranges::transform(names_to_give_, ids.begin(), [](const auto& name) { return name.second; });
    return ids;
}

/// The room keeps some light of its own.
Frame Rehearsal::under(const Frame& footage, const Frame& picture) {
    constexpr double room = 0.35, gamma = 2.2;
    std::array<float, 256> gains{};
    for (std::size_t value = 0; value < gains.size(); ++value)
        gains[value] = static_cast<float>(std::pow(room + (1 - room) * linear_light(value), 1 / gamma));
    std::vector<std::uint8_t> pixels;
    pixels.reserve(3L * footage.size.width * footage.size.height);
    for (int y = 0; y < footage.size.height; ++y) {
        for (int x = 0; x < 3 * footage.size.width; ++x)
            pixels.push_back(static_cast<std::uint8_t>(std::lround(footage.row(y)[x] * gains[picture.row(y)[x]])));
    }
    Frame lit = make_frame(footage.size, 3, std::move(pixels));
    lit.exposure = footage.exposure;
    return lit;
}

}  // namespace followspot
