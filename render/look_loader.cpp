#include "render/look_loader.h"

#include <algorithm>
#include <set>

#include "core/text.h"
#include "media/content/sound_mixer.h"
#include "render/assets/asset.h"
#include "render/keep_out.h"
#include "render/prepared.h"
#include "show/cast.h"
#include "show/persistence.h"

namespace followspot {
namespace {

struct LayerEntry {
    std::shared_ptr<Asset> asset;
    std::shared_ptr<Asset> previous_asset;  ///< Shown until `asset` has loaded.
    std::shared_ptr<Playback> playback = std::make_shared<Playback>();
    std::string continuity;  ///< The `continuity_key` under which `playback` is shared.
};

struct LookEntry {
    Look look;
    std::uint32_t id = 0;
    std::vector<LayerEntry> layers;
    std::shared_ptr<const PreparedLook> prepared;  ///< Null when it is out of date.
};

struct Inbox {
    std::optional<LookSet> look_set;
    std::optional<Frame> overlay;
    bool loading = true;
};

bool same_area(const Polygon& one, const Polygon& other) {
    return std::ranges::equal(one, other, [](Vec2 a, Vec2 b) { return a.x == b.x && a.y == b.y; });
}

std::shared_ptr<const KeepOut> prepare_keep_out(std::span<const Polygon> areas, Size output) {
    const std::vector<Box> rectangles = pixels_touched(areas, output);
    if (rectangles.empty()) return nullptr;
    KeepOut prepared{make_buffer(std::span(rectangles).size_bytes(), rectangles.data()),
                     static_cast<int>(rectangles.size())};
    finish_gl(Clock::now());
    return std::make_shared<const KeepOut>(std::move(prepared));
}

std::shared_ptr<const ImageTexture> prepare_overlay(const Frame& frame, Uploader& uploader) {
    if (frame.channels != 4) fail("an overlay must be RGBA");
    ImageTexture picture = uploader.make_image(frame.size);
    uploader.upload(frame, picture);
    return std::make_shared<const ImageTexture>(std::move(picture));
}

/// A shader draws the whole picture, also for an output that shows only an area.
Size shader_size(const LoaderOptions& options) {
    const Size whole = picture_size(options.output, options.area);
    const double share = std::min(1.0, 1.0 * max_image_side / std::max(whole.width, whole.height));
    return {std::max(1, static_cast<int>(whole.width * share)), std::max(1, static_cast<int>(whole.height * share))};
}

}  // namespace

class LookLoader::State {
public:
    explicit State(LoaderOptions options)
        : guard(options.state_folder.empty() ? "" : options.state_folder / "hung-shaders"),
          context{shader_size(options),
                  [this](Severity severity, const std::string& message) { report(severity, message); }, guard},
          output_(options.output),
          notify_(std::move(options.notify)) {
        context.plays_sound = options.plays_sound;
        apply(LookSet());
        publish();
    }

    void step(TimePoint now);
    void report(Severity severity, const std::string& message);
    bool is_loading_current() const;

    Guarded<Inbox> inbox;
    std::atomic<bool> busy = false;
    std::atomic<std::uint32_t> published_id = 0;
    HangGuard guard;
    LoaderContext context;
    Mailbox<Prepared> prepared;

private:
    void apply(LookSet look_set);
    LookEntry entry_for(const LookSet& look_set, std::size_t index);
    void share_playback(LayerEntry& layer, const std::string& continuity);
    void find_assets(LookEntry& entry);
    std::size_t current_index() const;
    void rank_assets();
    std::shared_ptr<const PreparedLook> prepare(LookEntry& entry);
    void publish();
    Asset* next_to_load();
    void republish_users_of(const Asset& asset);

    Size output_;
    Notify notify_;
    std::set<std::string> reported_;
    LookSet look_set_{.looks = {}};
    std::vector<LookEntry> looks_;
    std::uint32_t last_id_ = 0, current_id_ = 0;
    std::map<std::string, std::weak_ptr<Asset>> assets_;
    std::map<std::string, std::weak_ptr<Playback>> playbacks_;  ///< By `continuity_key`.
    std::shared_ptr<const KeepOut> keep_out_;
    std::shared_ptr<const ImageTexture> overlay_;
    TimePoint next_file_check_;
};

/// Drops repeated messages: every move of a slider prepares the look again, and many looks can share a file.
void LookLoader::State::report(Severity severity, const std::string& message) {
    constexpr std::size_t max_remembered = 1000;
    if (reported_.size() > max_remembered) reported_.clear();
    if (reported_.insert(message).second && notify_) notify_(severity, message);
}

/// The entry with the same name; or the one at this index, if the look was renamed; or a new one.
LookEntry LookLoader::State::entry_for(const LookSet& look_set, std::size_t index) {
    const auto name_of = [](const LookEntry& entry) -> const std::string& { return entry.look.name; };
    const auto named = std::ranges::find(looks_, look_set.looks[index].name, name_of);
    const bool renamed = index < looks_.size() && looks_[index].look.layers == look_set.looks[index].layers &&
                         std::ranges::count(look_set.looks, name_of(looks_[index]), &Look::name) == 0;
    if (named != looks_.end()) return *named;
    return renamed ? looks_[index] : LookEntry{.id = ++last_id_};
}

void LookLoader::State::share_playback(LayerEntry& layer, const std::string& continuity) {
    if (std::exchange(layer.continuity, continuity) == continuity) return;
    layer.playback = playbacks_[continuity].lock();
    if (!layer.playback) layer.playback = std::make_shared<Playback>();
    if (!continuity.empty()) playbacks_[continuity] = layer.playback;
    std::erase_if(playbacks_, [](const auto& item) { return item.second.expired(); });
}

void LookLoader::State::find_assets(LookEntry& entry) {
    entry.layers.resize(entry.look.layers.size());
    for (std::size_t i = 0; i < entry.layers.size(); ++i) {
        const Layer& layer = entry.look.layers[i];
        const auto earlier_uses = std::ranges::count(std::span(entry.look.layers).first(i), layer.file, &Layer::file);
        const std::string continuity = continuity_key(entry.look, i);
        const std::string owner = continuity.empty() ? text(entry.id, " ", earlier_uses) : continuity;
        share_playback(entry.layers[i], continuity);
        const std::string key = asset_key(layer, look_set_.class_names, {owner, earlier_uses});
        std::shared_ptr<Asset> asset = key.empty() ? nullptr : assets_[key].lock();
        if (!key.empty() && !asset) assets_[key] = asset = make_asset(layer, look_set_.class_names, context);
        LayerEntry& layer_entry = entry.layers[i];
        const Asset *fresh = asset.get(), *old = layer_entry.asset.get();
        if (fresh != nullptr && old != nullptr && old->has_loaded() && typeid(*fresh) == typeid(*old))
            layer_entry.previous_asset = layer_entry.asset;
        layer_entry.asset = std::move(asset);
    }
}

void LookLoader::State::apply(LookSet look_set) {
    inherit_layers(look_set.looks);
    std::vector<LookEntry> entries;
    entries.reserve(look_set.looks.size());
    for (std::size_t i = 0; i < look_set.looks.size(); ++i) entries.push_back(entry_for(look_set, i));
    if (!std::ranges::equal(look_set.keep_out, look_set_.keep_out, same_area))
        keep_out_ = prepare_keep_out(look_set.keep_out, output_);
    const bool new_classes = look_set.class_names != look_set_.class_names;
    const bool new_names = names_of(look_set.cast) != names_of(look_set_.cast);
    look_set_ = std::move(look_set);
    for (std::size_t i = 0; i < entries.size(); ++i) {
        if (entries[i].look == look_set_.looks[i] && !new_classes && !new_names) continue;
        entries[i].look = look_set_.looks[i];
        entries[i].prepared = nullptr;
        find_assets(entries[i]);
    }
    looks_ = std::move(entries);
    rank_assets();
    context.sound_device = look_set_.sound_device;
}

std::size_t LookLoader::State::current_index() const {
    const auto named = std::ranges::find(look_set_.looks, look_set_.look, &Look::name);
    return named != look_set_.looks.end() ? named - look_set_.looks.begin() : 0;
}

bool LookLoader::State::is_loading_current() const {
    return !looks_.empty() && std::ranges::any_of(looks_[current_index()].layers, [](const LayerEntry& layer) {
        return layer.asset && layer.asset->is_loading();
    });
}

/// Tells clips which of them a cue is likely to need next.
void LookLoader::State::rank_assets() {
    using enum Asset::Standing;
    const std::size_t now = current_index();
    for (const Asset::Standing standing : {far, next, current}) {
        for (std::size_t i = 0; i < looks_.size(); ++i) {
            const bool is_next = i == now + 1 || looks_[i].look.name == look_set_.idle_look;
            if (standing != (i == now ? current : is_next ? next : far)) continue;
            const bool is_cued = i == now && std::exchange(current_id_, looks_[i].id) != looks_[i].id;
            for (std::size_t layer = 0; layer < looks_[i].layers.size(); ++layer) {
                Asset* asset = looks_[i].layers[layer].asset.get();
                if (asset != nullptr) asset->set_standing(standing);
                if (asset != nullptr && is_cued && !looks_[i].look.layers[layer].inherited) asset->note_cue();
            }
        }
    }
}

std::shared_ptr<const PreparedLook> LookLoader::State::prepare(LookEntry& entry) {
    const Look& look = entry.look;
    PreparedLook result{entry.id, from_seconds(look.fade_s), linear_colour(look.background)};
    const float alpha = std::exchange(result.background[3], 1.0F);
    for (float& channel : std::span(result.background).first(3)) channel *= alpha;
    for (std::size_t i = 0; i < look.layers.size(); ++i) {
        LayerEntry& layer_entry = entry.layers[i];
        if (!layer_entry.asset || layer_entry.asset->has_loaded()) layer_entry.previous_asset = nullptr;
        const Notify warn = [&](Severity severity, const std::string& message) {
            if (look.layers[i].inherited) return;
            report(severity, text("look ", excerpt(look.name), ", layer ", layer_number(look, i), ": ", message));
        };
        if (const std::string problem = missing_performer(look.layers[i], look_set_.cast); !problem.empty())
            warn(Severity::warning, problem);
        try {
            check_room_for(look, i);
            PreparedLayer layer = prepare_layer(look.layers[i], look_set_.class_names, warn);
            if (layer_entry.asset) layer.media = layer_entry.asset->media_for(look.layers[i]);
            if (layer_entry.previous_asset) layer.media = layer_entry.previous_asset->media();
            layer.playback = layer_entry.playback;
            layer.identity = std::hash<std::string>()(
                layer_entry.continuity.empty() ? text(look.name, "\n", i, layer.effect->name) : layer_entry.continuity);
            if (look.layers[i].enabled) result.layers.push_back(std::move(layer));
        } catch (const Error& error) {
            const std::string layer =
                look.layers[i].inherited ? "a persisting layer" : text("layer ", layer_number(look, i));
            report(Severity::warning, text("look ", excerpt(look.name), ", ", layer, ": ", error.what()));
        }
    }
    return std::make_shared<const PreparedLook>(std::move(result));
}

void LookLoader::State::publish() {
    Prepared& draft =
        prepared.draft() = {.idle_after = look_set_.idle_after, .keep_out = keep_out_, .overlay = overlay_};
    draft.looks.reserve(looks_.size());
    for (LookEntry& entry : looks_) {
        if (!entry.prepared) entry.prepared = prepare(entry);
        draft.looks.push_back(entry.prepared);
        if (draft.current == nullptr || entry.look.name == look_set_.look) draft.current = entry.prepared.get();
        if (!look_set_.idle_look.empty() && entry.look.name == look_set_.idle_look) draft.idle = entry.prepared.get();
    }
    // In this order, the renderer cannot take a new cue without having heard of it.
    published_id = draft.current_id();
    prepared.publish();
    // The render thread has released this slot, so its content is freed here.
    prepared.draft() = {};
    std::erase_if(assets_, [](const auto& item) { return item.second.expired(); });
}

/// One asset loads at a time, which bounds memory use. The current look's assets come first.
Asset* LookLoader::State::next_to_load() {
    Asset* next = nullptr;
    for (const LookEntry& entry : looks_) {
        const auto waiting = std::ranges::find_if(
            entry.layers, [](const LayerEntry& layer) { return layer.asset && layer.asset->is_loading(); });
        if (waiting != entry.layers.end() && (next == nullptr || entry.look.name == look_set_.look))
            next = waiting->asset.get();
    }
    return next;
}

void LookLoader::State::republish_users_of(const Asset& asset) {
    for (LookEntry& entry : looks_) {
        if (std::ranges::any_of(entry.layers, [&](const LayerEntry& layer) { return layer.asset.get() == &asset; }))
            entry.prepared = nullptr;
    }
    publish();
}

void LookLoader::State::step(TimePoint now) {
    constexpr Duration file_check_interval = 150ms;
    Inbox pending = inbox.with([](Inbox& box) { return std::exchange(box, {.loading = box.loading}); });
    if (pending.look_set) apply(std::move(*pending.look_set));
    if (pending.overlay)
        overlay_ = pending.overlay->pixels ? prepare_overlay(*pending.overlay, context.uploader) : nullptr;
    if (pending.look_set || pending.overlay) publish();

    const bool check_files = now >= next_file_check_;
    if (check_files) next_file_check_ = now + file_check_interval;
    for (const auto& item : assets_) {
        const std::shared_ptr<Asset> asset = item.second.lock();
        if (!asset) continue;
        asset->update(now);
        if (check_files && asset->reload_if_saved()) reported_.clear();
    }
    if (const std::string problem = check_files && context.sound ? context.mixer().problem() : ""; !problem.empty())
        report(Severity::warning, problem);
    // Loading is left to the next step, so that it delays neither the start of a show nor a cue.
    Asset* asset = pending.look_set ? nullptr : next_to_load();
    busy = asset != nullptr;
    if (asset != nullptr && asset->load_step()) republish_users_of(*asset);
    busy = next_to_load() != nullptr;
    inbox.with([&](Inbox& box) { box.loading = busy || box.look_set || box.overlay; });
}

LookLoader::LookLoader(LoaderOptions options) : state_(std::make_unique<State>(std::move(options))) {}

LookLoader::~LookLoader() = default;

void LookLoader::offer(LookSet look_set) {
    state_->inbox.with([&](Inbox& box) {
        box.look_set = std::move(look_set);
        box.loading = true;
    });
}

void LookLoader::set_overlay(const Frame& picture) {
    state_->inbox.with([&](Inbox& box) {
        box.overlay = picture;
        box.loading = true;
    });
}

std::vector<Parameter> LookLoader::inputs_of(const std::string& file) const {
    return state_->context.shader_inputs.with([&](const auto& inputs) {
        const auto found = inputs.find(file);
        return found != inputs.end() ? found->second : std::vector<Parameter>();
    });
}

bool LookLoader::is_loading() const {
    return state_->inbox.with([](const Inbox& box) { return box.loading; });
}

void LookLoader::step(TimePoint now, bool draw_is_near) {
    state_->context.may_upload_video = !draw_is_near;
    try {
        state_->step(now);
    } catch (const std::exception& error) {
        state_->report(Severity::warning, error.what());
    }
}

void LookLoader::load(LookSet look_set, TimePoint now) {
    state_->context.is_stepped = true;
    offer(std::move(look_set));
    for (step(now); is_loading(); step(now)) std::this_thread::sleep_for(1ms);
}

void LookLoader::get_ready(bool in_software) {
    constexpr Duration timeout = 2s;
    const TimePoint end = Clock::now() + timeout;
    step(Clock::now());
    // In software no frame is promised, so other looks can load later, and memory is the CPU's.
    for (; (in_software ? state_->is_loading_current() : is_loading()) && Clock::now() < end;
         std::this_thread::sleep_for(1ms))
        step(Clock::now());
    if (in_software) return;
    state_->context.uploader.stock();
    Shader::stock(state_->context.textures, state_->context.output);
}

bool LookLoader::is_busy() const {
    return state_->busy;
}

std::uint32_t LookLoader::current_id() const {
    return state_->published_id;
}

std::uint64_t LookLoader::video_frames() const {
    return state_->context.video_frames;
}

const Prepared& LookLoader::newest() {
    return state_->prepared.read();
}

HangGuard& LookLoader::guard() {
    return state_->guard;
}

}  // namespace followspot
